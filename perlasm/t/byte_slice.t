# PerlAsm::ByteSlice puts every byte where it says, at each width and for both sizes of block.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_input can_run test_kernel run_generated);
use PerlAsm;
use PerlAsm::ByteSlice qw(
    to_slices from_slices half_to_slices half_from_slices slice_order counter_slices
);

sub vectors ( $in, $count ) {
    return map { at( $in, $_ * width() ) } 0 .. $count - 1;
}

sub blocks ($block_bytes) { return unpack "(a$block_bytes)" . width(), test_input() }

sub expected_slices ($block_bytes) {
    my @blocks = ( blocks($block_bytes) )[ slice_order($block_bytes) ];
    my $slice  = sub ($byte) {
        join q{}, map { substr $_, $byte, 1 } @blocks;
    };
    return join q{}, map { $slice->($_) } 0 .. $block_bytes - 1;
}

sub expected_halves () {
    my @blocks = blocks(16);
    my $lanes  = width() / 16;
    my @firsts = map { 2 * $lanes * int( $_ / $lanes ) + $_ % $lanes } 0 .. 8 * $lanes - 1;
    return join q{}, map { substr $_, 8 } @blocks[ map { ( $_, $_ + $lanes ) } @firsts ];
}

sub expected_counters ( $first, @addends ) {
    my $slice = sub ($shift) {
        pack 'C*', map { $first + $_ >> $shift & 0xff } @addends;
    };
    return join q{}, map { $slice->($_) } 24, 16, 8, 0;
}

# Each case takes the input, and returns the bytes expected and the vectors that should have them.
my %CASES = (
    'halves to slices' => sub ($in) {
        return expected_slices(16), map { half_to_slices( $_, vectors( $in, 16 ) ) } 0, 1;
    },
    'a half from slices' => sub ($in) {
        return expected_halves(), half_from_slices( half_to_slices( 1, vectors( $in, 16 ) ) );
    },
);
for my $bytes ( 8, 16 ) {
    $CASES{"$bytes-byte blocks to slices"}
        = sub ($in) { return expected_slices($bytes), to_slices( vectors( $in, $bytes ) ) };
    $CASES{"$bytes-byte blocks and back"} = sub ($in) {
        return join( q{}, blocks($bytes) ), from_slices( to_slices( vectors( $in, $bytes ) ) );
    };
}
for my $first ( 0, 0x7f, 0x12_3478, 0x1234_56f9, 0x12ff_34f9, 0x1234_fff9, 0x12ff_fff9,
    0xffff_ffff )
{
    $CASES{ sprintf 'counting from %#x', $first } = sub ($) {
        my @addends = ( 255, 128, ( slice_order(16) )[ 2 .. width() - 1 ] );
        return expected_counters( $first, @addends ),
            counter_slices( scalar_constant($first), @addends );
    };
}

for my $feature (qw(ssse3 avx avx2 avx512)) {
SKIP: {
        my @names = sort keys %CASES;
        skip( "neither this CPU nor an emulator has $feature", 0 + @names ) if !can_run($feature);
        my @expected;
        for my $i ( keys @names ) {
            my $body = sub ( $out, $in ) {
                ( $expected[$i], my @vectors ) = $CASES{ $names[$i] }->($in);
                store( at( $out, $_ * width() ), $vectors[$_] ) for keys @vectors;
            };
            test_kernel( [$feature], $body, name => "case_$i" );
        }
        my @outputs = run_generated($feature);
        ok( $outputs[$_] eq pack( 'a4096', $expected[$_] ), "$names[$_] on $feature" )
            for keys @names;
    }
}
done_testing();
