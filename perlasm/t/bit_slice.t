# PerlAsm::BitSlice puts every bit where it says, on each target and for both sizes of block.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_input can_run test_kernel run_generated assembly_of error_of);
use PerlAsm;
use PerlAsm::BitSlice;
use PerlAsm::Circuit;

my $BUFFER_BYTES = length test_input();

# Its outputs are a gate that another reads, an inverted gate, and an input that no gate reads.
my $CIRCUIT = PerlAsm::Circuit->parse(<<~'END');
    inputs a b c d
    t = andnot a b
    u = or t c
    v = and a c
    w = xor u v
    outputs t ~w d
    END

# From the bits of each lane, lowest first, to the bytes of the slices.
sub sliced (@lanes) {
    my $slice = sub ($bit) {
        pack 'b*', join q{}, map { substr $_, $bit, 1 } @lanes;
    };
    return map { $slice->($_) } 0 .. length( $lanes[0] ) - 1;
}

sub input_blocks_sliced ($block_bytes) {
    my @blocks = unpack "(a$block_bytes)*", test_input();
    my @order  = map { block_in_lane( $block_bytes, $_ ) } 0 .. lanes() - 1;
    return sliced( map { scalar reverse unpack 'B*', $_ } @blocks[@order] );
}

sub input_slices () { return unpack '(a' . width() . ')*', test_input() }

sub slice_input ( $slices, $in, $block_bytes, $places ) {
    return blocks_to_slices(
        $slices,
        block_bytes => $block_bytes,
        places      => $places,
        read        => sub ($number) { at( $in, $number * width() ) },
        advance     => sub { $in += $block_bytes * width() },
        carried     => [ \$in ],
    );
}

# Each case records a kernel's body, and returns the bytes that it should write.
sub to_slices_case ( $block_bytes, $places ) {
    return sub ( $out, $in ) {
        my @expected;
        slice_input( $out, $in, $block_bytes, $places );
        @expected[@$places] = input_blocks_sliced($block_bytes);
        return join q{}, @expected;
    };
}

sub round_trip_case ( $block_bytes, $places ) {
    return sub ( $out, $in ) {
        my $slices = address_of( scratch( $block_bytes * lanes() ) );
        slice_input( $slices, $in, $block_bytes, $places );
        slices_to_blocks(
            $slices,
            block_bytes => $block_bytes,
            places      => $places,
            write   => sub ( $number, $value ) { store( at( $out, $number * width() ), $value ) },
            advance => sub { $out += $block_bytes * width() },
            carried => [ \$out ],
        );
        return substr test_input(), 0, $block_bytes * lanes();
    };
}

sub counter_case ( $block_bytes, $first ) {
    return sub ( $out, $ ) {
        count_from( [ slices( $out, 0 .. 31 ) ], scalar_constant( $first, 4 ), $block_bytes );
        my @counts
            = map { ( $first + block_in_lane( $block_bytes, $_ ) ) % 2**32 } 0 .. lanes() - 1;
        return join q{}, sliced( map { unpack 'b*', pack 'V', $_ } @counts );
    };
}

sub spread_case ( $out, $in ) {
    spread_word( [ slices( $out, 0 .. 31 ) ], load_scalar( at( $in, 100 ), 4 ) );
    return join q{}, sliced( ( unpack 'x100 b32', test_input() ) x lanes() );
}

sub key_case ( $out, $in ) {
    my @sizes = ( 4, 16, width() );
    store( slice( $out, $_ ), load( key_bits( $sizes[$_] )->( $in, 7 ) ) ) for keys @sizes;
    return join q{}, map { substr( test_input(), 7 * $_, $_ ) x ( width() / $_ ) } @sizes;
}

sub expected_outputs ( $a_bits, $b_bits, $c_bits, $d_bits ) {
    my $t = ~.$a_bits &. $b_bits;
    return ( $t, ~. ( ( $t |. $c_bits ) ^. ( $a_bits &. $c_bits ) ), $d_bits );
}

sub substitute_case (%how) {
    return sub ( $out, $in ) {
        my @inputs = ( load( slice( $in, 1 ) ), slices( $in, 2, 3 ), sub { slice( $in, 4 ) } );
        my @values = substitute( $CIRCUIT, \@inputs, %how );
        store( slice( $out, $_ ), $values[$_] ) for keys @values;

        my @expected = expected_outputs( ( input_slices() )[ 1 .. 4 ] );
        $expected[1] = ~.$expected[1] if $how{complemented};
        return join q{}, @expected;
    };
}

sub overlap_case ( $out, $in ) {
    my $box = sub ($i) {
        my $put = sub ( $bit, $value ) { store( slice( $out, 3 * $i + $bit ), $value ) };
        substitute_each( $CIRCUIT, [ slices( $in, 4 * $i .. 4 * $i + 3 ) ], $put );
    };
    overlap( $box, 0 .. 4 );
    return join q{}, map { expected_outputs( ( input_slices() )[ 4 * $_ .. 4 * $_ + 3 ] ) } 0 .. 4;
}

sub cases ($width) {
    my %cases = (
        'a spread word'              => \&spread_case,
        'key bits'                   => \&key_case,
        'an S-box'                   => substitute_case(),
        'an S-box left complemented' => substitute_case( complemented => 1 ),
        'overlapped S-boxes'         => \&overlap_case,
    );
    for my $bytes ( grep { 8 * $width * $_ <= $BUFFER_BYTES } 8, 16 ) {
        my @bits   = 0 .. 8 * $bytes - 1;
        my %places = (
            'in order'       => \@bits,
            'halves swapped' => [ map { $_ ^ 4 * $bytes } @bits ],
            'scattered'      => [ map { ( 2 * $_ * $_ + 37 * $_ + 5 ) % @bits } @bits ],
        );
        for my $name ( keys %places ) {
            $cases{"$bytes-byte blocks to slices, $name"}
                = to_slices_case( $bytes, $places{$name} );
            $cases{"$bytes-byte blocks and back, $name"}
                = round_trip_case( $bytes, $places{$name} );
        }
        $cases{"$bytes-byte counters from $_"} = counter_case( $bytes, $_ )
            for 0, 0x1234_ffa7, 0xffff_fff3;
    }
    return %cases;
}

sub check_target ( $width, @features ) {
    my %cases = cases($width);
    my @names = sort keys %cases;
    my @expected;
    for my $i ( keys @names ) {
        my $body = sub (@pointers) { $expected[$i] = $cases{ $names[$i] }->(@pointers) };
        test_kernel( \@features, $body, name => "case_$i", workspace => 1, width => $width );
    }
    my @outputs = run_generated(@features);
    ok $outputs[$_] eq pack( "a$BUFFER_BYTES", $expected[$_] ),
        "$width bytes, @features: $names[$_]"
        for keys @names;
    return;
}

for my $target ( [16], [ 16, 'avx' ], [ 32, 'avx2' ], [ 32, 'avx512' ], [ 64, 'avx512' ] ) {
    my ( $width, @features ) = @$target;
SKIP: {
        skip "neither this CPU nor an emulator has @features", 1 if !can_run(@features);
        check_target( $width, @features );
    }
}

for my $bytes ( 8, 16 ) {
    my @blocks = sort { $a <=> $b } map { block_in_lane( $bytes, $_, 64 ) } 0 .. 511;
    is_deeply \@blocks, [ 0 .. 511 ], "every $bytes-byte block has a lane";
}

# The order of the loads of two bodies that each hold $count vectors at once, as 0s and 1s.
sub overlapped_loads ($count) {
    my $body = sub (@pointers) {
        my $hold = sub ($base) {
            store( at($base), xor_all( map { load($_) } slices( $base, 1 .. $count ) ) );
        };
        overlap( $hold, @pointers );
    };
    my $assembly = assembly_of( ['avx2'], $body );
    unlike $assembly, qr/\[rsp/xms, "two bodies of $count vectors spill nothing";
    return join q{}, map { $_ eq 'rdi' ? 0 : 1 } $assembly =~ /ptr[ ]\[(rdi|rsi)[+]/gxms;
}

like overlapped_loads(4),  qr/\A(?:01|10){4}\z/xms, 'small bodies run in step';
like overlapped_loads(14), qr/01{12}\z/xms,         'large bodies share only what fits';

like error_of( [], sub ( $, $in ) { substitute( $CIRCUIT, [ slices( $in, 0, 1 ) ] ) } ),
    qr/takes[ ]4[ ]inputs,[ ]not[ ]2/xms, 'too few inputs are refused';

my $loop = sub ( $count, $ ) {
    overlap(
        sub ($) {
            repeat( $count, [], sub { } );
        },
        0,
        1
    );
};
like error_of( [], $loop ), qr/only[ ]straight-line[ ]code/xms, 'loops are not overlapped';

done_testing();
