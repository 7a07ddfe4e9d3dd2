# Bitsliced Camellia, after Matsui and Nakajima, "On the Power of Bitslice Implementation on Intel
# Core2 Processor" (2007): kernel_fn for whole batches of 128 or 256 blocks, constant-time, for CPUs
# with neither AES-NI nor GFNI.
#
# The keys are those of camellia::Folded, and decide the direction. Their bits become masks as they
# are needed, since a mask for each would take half of the room that a context may have.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first);

use PerlAsm;
use PerlAsm::BitSlice;
use camellia::Algebra   qw(input_rotation output_rotation p_terms);
use camellia::Mixing    qw(place_of);
use camellia::Diffusion qw(add_p);
use camellia::Folded    qw(%FOLDED for_each_group);
use camellia::Folding   qw(folded_form);
use camellia::SBoxes;
use kernels::Declare;
use modes::Sliced qw(sliced_kernel);

sub circuit () { return circuit_for( camellia::SBoxes::sboxes(), 's1' ) }

# A bit of a byte, in the half that $base points to.
sub bit_slice ( $base, $byte, $bit ) { return slice( $base, 8 * place_of($byte) + $bit ) }

# Where a rotation takes a bit.
sub rotated ( $rotation, $bit ) {
    return first { $rotation->[ 1 << $bit ] == 1 << $_ } 0 .. 7;
}

# Returns a function from a byte's number to a mask of its top bit in $key, a repeated qword.
sub top_bit_masks ($key) {
    my $signs = pcmpgtb( zero(), $key );
    return sub ($byte) { pshufb( $signs, byte_constant( place_of($byte) ) ) }
        if has('ssse3');

    my $words  = punpcklbw( $signs, $signs );
    my @dwords = ( punpcklwd( $words, $words ), punpckhwd( $words, $words ) );
    return sub ($byte) { pshufd( $dwords[ place_of($byte) >> 2 ], place_of($byte) % 4 * 0x55 ) };
}

# Loops from bit 7 down to bit 0. $body gets that bit's masks, and @pointers moved to its slices.
sub for_each_bit ( $key, $body, @pointers ) {
    my $pass = sub {
        $body->( top_bit_masks($key), @pointers );
        $key = paddb( $key, $key );
        $_ -= width() for @pointers;
    };
    return repeat( 8, [ \$key, \@pointers ], $pass );
}

sub whiten ( $half, $key ) {
    my $add = sub ( $mask_of, $base ) {
        store( bit_slice( $base, $_, 7 ), $mask_of->($_) ^ bit_slice( $base, $_, 7 ) ) for 0 .. 7;
    };
    return for_each_bit( load( $key->splat(8) ), $add, $half );
}

# The circuit leaves some outputs inverted, which this undoes after P.
sub inversions () {
    my @inverted = map { output_rotation($_)->[ circuit()->complemented ] } 0 .. 7;
    return byte_constant( map { xor_all( @inverted[ p_terms($_) ] ) } reverse 0 .. 7 );
}

sub feistel_round ( $read, $written, $outputs, $step ) {
    for my $byte ( 0 .. 7 ) {
        my @inputs;
        $inputs[ rotated( input_rotation($byte), $_ ) ] = bit_slice( $read, $byte, $_ ) for 0 .. 7;
        my $keep = sub ( $bit, $value ) {
            store( bit_slice( $outputs, $byte, rotated( output_rotation($byte), $bit ) ), $value );
        };
        substitute_each( circuit(), \@inputs, $keep, complemented => 1 );
    }
    my $diffuse = sub ( $mask_of, $from, $to ) {
        my @homes = map { bit_slice( $to, $_, 7 ) } 0 .. 7;
        add_p(
            [ map { load( bit_slice( $from, $_, 7 ) ) } 0 .. 7 ],
            sub ($byte) { $mask_of->($byte) ^ $homes[$byte] },
            sub ( $byte, $sum ) { store( $homes[$byte], $sum ) }
        );
    };
    return for_each_bit( $step->splat(8) ^ inversions(), $diffuse, $outputs, $written );
}

# One of FL's two steps: a word, masked and rotated, is added to the other.
sub fl_step ( $half, $mask, $from, $rotation ) {
    my $key = load( $mask->splat(8) );
    for my $bit ( reverse 0 .. 7 ) {
        my $mask_of = top_bit_masks($key);
        for my $number ( map { $from + 8 * $_ + $bit } 0 .. 3 ) {
            my $target = slice( $half, 32 - $from + ( $number + $rotation ) % 32 );
            store( $target,
                $mask_of->( place_of( $number >> 3 ) ) & slice( $half, $number ) ^ $target );
        }
        $key = paddb( $key, $key );
    }
    return;
}

sub crypt_slices ( $keys, $state ) {
    my @halves  = ( $state + 64 * width(), $state );
    my $outputs = address_of( scratch( 64 * width() ) );
    my $rounds  = sub ($group) {
        my ( $step, @roles ) = ( $group + $FOLDED{steps}, @halves );
        my $round = sub {
            feistel_round( @roles, $outputs, at($step) );
            ( $step, @roles ) = ( $step + 8, reverse @roles );
        };
        repeat( 6, [ \$step, \@roles ], $round );
    };
    my $fl = sub ($group) {
        my @steps = ( [ 32, 1 ], [ 0, 0 ] );
        for my $half ( 0, 1 ) {
            my $mask = at( $group, $FOLDED{masks} + 8 * $half );
            fl_step( $halves[$half], $mask, $_->@* ) for $half == 0 ? @steps : reverse @steps;
        }
    };
    whiten( $halves[0], at( $keys, $FOLDED{first} ) );
    for_each_group( $keys, [], $rounds, $fl );
    whiten( $halves[1], at( $keys, $FOLDED{last} ) );
    return;
}

sub crypt_batch (@arguments) {
    return subroutine( 'camellia_bitsliced', \&crypt_slices, @arguments );
}

my @TARGETS = (
    { name => 'camellia-bitsliced-avx2', features => ['avx2'] },
    { name => 'camellia-bitsliced-avx',  features => ['avx'] },
    { name => 'camellia-bitsliced-sse2', features => [] },
);

for my $target (@TARGETS) {
    sliced_kernel(
        $target->%*,
        primitive             => 'camellia_cipher',
        keys_decide_direction => 1,
        form                  => 'camellia-bitsliced',
        workspace             => 1,
        block_bytes           => 16,
        result_places         => [ 64 .. 127, 0 .. 63 ],    # the halves change places
        encrypt               => \&crypt_batch,
        decrypt               => \&crypt_batch,
    );
}
folded_form( name => 'camellia-bitsliced', features => [], whole_sboxes => 1 );
write_kernels();
