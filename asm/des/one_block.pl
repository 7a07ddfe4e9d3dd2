# DES and Triple DES a block at a time on VBMI2 and GFNI, in constant time, with five instructions
# from one round to the next. The keys are a struct des_schedule.
#
# A half fills a vector: a qword for each S-box, and in it a byte for each input bit.
#   gf2p8affineqb  packs each qword's six bits into a number
#   vpshrdvq       shifts two truth tables by it, one to each end of the qword; twice, for four bits
#   vpermt2b       is P and E
#   vpternlog      drops the other bits of each byte, and adds the target
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(all first);

use PerlAsm;
use des::Expanded qw(box_table crypt_held);
use des::Schedule qw(box_byte);
use des::Standard qw(initial_permutation box_input box_output);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Words      qw(word_kernel);

# What a shift by each count must give for one output, when $twist is added to the box's inputs.
sub truth_table ( $box, $bit, $twist ) {
    my @outputs = box_table($box);
    return map { $outputs[ $_ ^ $twist ] >> $bit & 1 } 0 .. 63;
}

# A shift of 128 bits by up to 63 shows 127 of them at its two ends, so the last entry of the lower
# table must be the first of the upper. Returns a box's outputs as two such pairs, if it has them.
sub paired_outputs ( $box, $twist ) {
    my @tables = map  { [ truth_table( $box, $_, $twist ) ] } 0 .. 3;
    my @pairs  = grep { $_->[0] != $_->[1] && $tables[ $_->[0] ][-1] == $tables[ $_->[1] ][0] }
        map { [ $_ >> 2, $_ & 3 ] } 0 .. 15;
    for my $one (@pairs) {
        my $other
            = first { ( 1 << $one->[0] | 1 << $one->[1] | 1 << $_->[0] | 1 << $_->[1] ) == 15 }
            @pairs;
        return [ $one, $other ] if $other;
    }
    return;
}

my $TWIST = first {
    my $twist = $_;
    all { paired_outputs( $_, $twist ) } 0 .. 7
} 0 .. 63;
my @PAIRS = map { paired_outputs( $_, $TWIST ) } 0 .. 7;

# For each bit of the half, the bit of the two shifted vectors that holds it.
my %SOURCE;
for my $box ( 0 .. 7 ) {
    for my $pair ( 0, 1 ) {
        $SOURCE{ box_output( $box, $PAIRS[$box][$pair][$_] ) } = 512 * $pair + 64 * $box + 63 * $_
            for 0, 1;
    }
}

# For each byte of a half, the `box` and `bit` of its input, that bit's `number` in the half, and
# its `shift` in the byte. gf2p8affineqb makes bit 0 from a qword's last byte.
sub cell ($place) {
    my ( $box, $bit ) = ( $place >> 3, 7 - $place % 8 );
    return 0 if $bit > 5;
    my $number = box_input( $box, $bit );
    return { box => $box, bit => $bit, number => $number, shift => $SOURCE{$number} % 8 };
}
my @CELLS = map { cell($_) } 0 .. 63;

sub for_each_cell ($byte_of) {
    return byte_constant( map { $_ ? $byte_of->($_) : 0 } @CELLS );
}

sub cell_bits () {
    return for_each_cell( sub ($cell) { 1 << $cell->{shift} } );
}

# A half whose cells each take the bit of a qword that $position_of names.
sub spread ( $qword, $position_of ) {
    my $starts = for_each_cell( sub ($cell) { ( $position_of->($cell) - $cell->{shift} ) % 64 } );
    return vpmultishiftqb( $starts, $qword ) & cell_bits();
}

sub keyed ( $half, $key ) {
    return $half ^ spread( $key, sub ($cell) { 8 * box_byte( $cell->{box} ) + $cell->{bit} } );
}

sub look_up ( $pair, $counts ) {
    my ( $low, $high ) = ( q{}, q{} );
    for my $box ( 0 .. 7 ) {
        my @tables = map { join q{}, truth_table( $box, $_, $TWIST ) } $PAIRS[$box][$pair]->@*;
        $low .= pack 'b64', $tables[0];
        $high .= pack 'b64', substr $tables[1], 1;
    }
    return vpshrdvq( constant($low), constant($high), $counts );
}

sub mix ( $target, $input ) {
    my $counts  = gf2p8affineqb( byte_constant(0xff), $input, $TWIST );
    my @shifted = map { look_up( $_, $counts ) } 0, 1;
    my $sources = for_each_cell( sub ($cell) { $SOURCE{ $cell->{number} } >> 3 } );
    return unfused($target) ^ ( vpermt2b( $shifted[0], $sources, $shifted[1] ) & cell_bits() );
}

# The bit of a little-endian block that IP takes to a cell of the left or the right half.
sub block_position ( $side, $cell ) {
    return ( initial_permutation( 32 * $side + $cell->{number} ) - 1 ) ^ 7;
}

sub load_block ($memory) {
    my $block = broadcast( $memory, 8 );
    my $half  = sub ($side) {
        spread( $block, sub ($cell) { block_position( $side, $cell ) } );
    };
    return map { $half->($_) } 0, 1;
}

sub store_block ( $memory, @halves ) {
    my @places;
    for my $side ( 0, 1 ) {
        $places[ block_position( $side, $CELLS[$_] ) ] = 64 * $side + $_
            for grep { $CELLS[$_] } keys @CELLS;
    }
    my $bits = vpermi2b( byte_constant(@places), @halves );
    return store( $memory, vptestmb( $bits, $bits ) );
}

sub crypt_blocks (@arguments) { return crypt_held( \&mix, \&keyed, @arguments ) }

word_kernel(
    name          => 'des-permute-1way',
    primitive     => 'des_cipher',
    features      => [qw(vbmi gfni)],
    constant_time => 1,
    block_bytes   => 8,
    load          => \&load_block,
    store         => \&store_block,
    both_directions( shared_block_crypt( 'des_one_block', \&crypt_blocks ) ),
);
write_kernels();
