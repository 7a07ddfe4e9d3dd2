# Random programs with nested loops, branches, calls and more values than registers must compute
# what a model in Perl does, on every target. An argument sets how many.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_input can_run test_kernel run_generated);
use PerlAsm;
use RandomProgram;

my $count = $ARGV[0]               // 25;
my $seed  = $ENV{SLICED_TEST_SEED} // 1;

for my $target ( [ 16, 'sse2' ], [ 16, 'avx' ], [ 32, 'avx2', 'bmi2' ], [ 64, 'avx512' ] ) {
    my ( $width, @features ) = $target->@*;
SKIP: {
        skip( "neither this CPU nor an emulator has @features", 1 ) if !can_run(@features);
        my @programs = map { RandomProgram->new( $seed++ ) } 1 .. $count;
        for my $i ( keys @programs ) {
            my $body = sub (@pointers) { $programs[$i]->generate(@pointers) };
            test_kernel( \@features, $body, name => "program_$i", constant_time => 0 );
        }
        my @outputs = run_generated(@features);
        my @wrong
            = grep { ( $outputs[$_] // q{} ) ne $programs[$_]->expected( test_input(), $width ) }
            keys @programs;
        is( "@wrong", q{}, "$count programs agree with their models on @features" );
    }
}
done_testing();
