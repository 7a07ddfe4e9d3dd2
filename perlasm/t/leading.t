# load_leading and store_leading move the right bytes, of every count, on both of their paths.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_input can_run test_kernel run_generated);
use PerlAsm;

plan skip_all => 'AVX-512 needs the emulator, which is not installed' if !can_run('avx512');

my $PAGE = 4096;    # the size and alignment of `in` and `out`

my @cases;
for my $shape ( [ 16, 1 ], [ 32, 1 ], [ 64, 1 ], [ 16, 8 ], [ 32, 8 ], [ 64, 8 ] ) {
    my ( $width, $element ) = $shape->@*;
    for my $bytes ( map { $_ * $element } 1 .. $width / $element ) {
        push @cases, map { [ $width, $element, $bytes, $_ ] } $PAGE - $bytes, $PAGE - $width - 1;
    }
}

# Each case leaves a record: the vector that it loaded, and then the end of the page that it stored to.
my ( $END_BYTES, $PER_KERNEL ) = ( 128, 20 );
my $RECORD_BYTES = 64 + $END_BYTES;

sub try_case ( $case, $to, $out, $in ) {
    my ( $width, $element, $bytes, $start ) = $case->@*;
    my $count = scalar_constant($bytes);
    my $moves = sub {
        store( $to, load_leading( at( $in, $start ), $count, element => $element ) );
        store_leading( at( $out, $start ), load( at($in) ), sub {$count}, element => $element );
    };
    at_width( $width, $moves );
    for my $offset ( 0, 64 ) {
        my $end = at( $out, $PAGE - $END_BYTES + $offset );
        store( $to->plus( 64 + $offset ), load($end) );
        store( $end,                      zero() );
    }
    return;
}

my @waiting = @cases;
while ( my @group = splice @waiting, 0, $PER_KERNEL ) {
    my $body = sub ( $out, $in ) {
        try_case( $group[$_], at( $out, $RECORD_BYTES * $_ ), $out, $in ) for keys @group;
    };
    test_kernel( ['avx512'], $body, name => 'subject' . @waiting );
}

my $input   = test_input();
my @records = map { unpack "(a$RECORD_BYTES)$PER_KERNEL" } run_generated('avx512');
for my $case (@cases) {
    my ( $width, $element, $bytes, $start ) = $case->@*;
    my $expected = pack "a$RECORD_BYTES", substr $input, $start, $bytes;
    substr $expected, $start - $PAGE, $bytes, substr $input, 0, $bytes;
    ok( shift(@records) eq $expected, "$bytes bytes of $width at $start, in elements of $element" );
}
done_testing();
