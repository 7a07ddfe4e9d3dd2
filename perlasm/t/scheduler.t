# PerlAsm::Scheduler mixes chains, within its registers, and changes no result.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_kernel run_generated assembly_of error_of);
use PerlAsm;
use PerlAsm::Scheduler;

# Chains that each need five registers, and pass their results on through two places in memory.
sub chains ( $out, $in ) {
    store( at( $out, 16 * $_ ), load( at( $in, 16 * $_ ) ) ) for 0, 1;
    for my $chain ( 0 .. 11 ) {
        my @values = load( at( $in, 16 * $chain ) );
        push @values, paddd( pslld( $values[-1], 1 + $chain ), $values[-1] ) for 1 .. 4;
        my $sum = xor_all( reverse @values );
        store( at( $out, 16 * ( 2 + $chain ) ), $sum ^ at( $out, 16 * ( $chain % 2 ) ) );
        store( at( $out, 16 * ( $chain % 2 ) ), $values[1] );
    }
    return;
}

sub within (%how) {
    return sub (@arguments) {
        scheduled( sub { chains(@arguments) }, %how );
    };
}

sub shifts_in ($assembly) { return $assembly =~ /pslld[ ].*?(\d+)$/gxms }

test_kernel( [], \&chains );
test_kernel( [], within( registers => 14 ),               name => 'tight' );
test_kernel( [], within( registers => 99, reach => 999 ), name => 'loose' );
my ( $plain, @others ) = run_generated();
like $plain, qr/[^\0]/xms, 'the chains give a result';
is_deeply \@others, [ $plain, $plain ], 'the order does not change it';

my $tight = assembly_of( ['avx'], within( registers => 14, reach => 999 ) );
my $loose = assembly_of( ['avx'], within( registers => 99, reach => 999 ) );
isnt join( q{ }, shifts_in($tight) ), join( q{ }, shifts_in( assembly_of( ['avx'], \&chains ) ) ),
    'chains take turns';
unlike $tight, qr/\[rsp/xms, 'nothing is spilled within the budget';
like $loose,   qr/\[rsp/xms, 'though it would be without one';

my $looping = sub (@) {
    scheduled(
        sub {
            repeat( 2, [], sub { } );
        },
        registers => 14
    );
};
like error_of( [], $looping ), qr/only[ ]straight-line/xms, 'a loop is refused';
done_testing;
