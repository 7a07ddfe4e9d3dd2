# DES and Triple DES a block at a time in general registers, in constant time. The keys are a struct
# des_schedule.
#
# A row of an S-box fills a qword. cmov chooses among the four, and a rotation by four times the
# column looks it up. Each output has every fourth bit, and starts where P takes it, so nothing is
# left of P but a mask. Outputs that want the same bits take others, in the upper half.
#
# A half is the two words of an expanded one, with their spare bits left in: the half rotated left
# by 1, and that rotated right by 4.
use v5.32;
use warnings;
use experimental 'signatures';

use Carp       qw(croak);
use List::Util qw(sum0 uniq);

use PerlAsm;
use des::Expanded    qw(box_table crypt_held);
use des::Permutation qw(load_permuted join_permuted);
use des::Schedule    qw(boxes_by_byte);
use des::Standard    qw(box_output);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Words      qw(word_kernel);

my @BOXES = boxes_by_byte();

# The upper half of a qword has its outputs this many bits to the left.
my $SKEW = 1;

# The bits of the qword at which a box's outputs appear.
sub places_of ($box) {
    my @wanted = map { ( 33 - box_output( $box, $_ ) ) % 32 } 0 .. 3;
    for my $moved ( 0 .. 15 ) {
        my @places
            = map { $moved >> $_ & 1 ? 32 + ( $wanted[$_] + $SKEW ) % 32 : $wanted[$_] } 0 .. 3;
        return \@places if uniq( map { $_ % 4 } @places ) == 4;
    }
    croak "the outputs of box $box find no places";
}

sub qword ($number) { return table( pack 'Q<', $number ) }

# The outer bits of an input pick the row.
sub row ( $box, $outer_bits ) {
    my @outputs = box_table($box);
    my $places  = places_of($box);
    my $row     = 0;
    for my $column ( 0 .. 15 ) {
        $row
            |= ( $outputs[ $outer_bits | $column << 1 ] >> $_ & 1 )
            << ( $places->[$_] + 4 * $column ) % 64
            for 0 .. 3;
    }
    return load_scalar( qword($row) );
}

sub outputs ( $byte, $word, $count ) {
    my ( $box, $shift ) = ( $BOXES[$byte], 8 * ( $byte % 4 ) );
    my $choose = sub ( $bit, @rows ) { select_if( no_bits( $word, $bit << $shift ), @rows ) };
    my @rows   = map { $choose->( 1, row( $box, $_ ), row( $box, $_ | 1 ) ) } 0, 32;
    my $mask   = sum0 map { 1 << $_ } places_of($box)->@*;
    return rotate_right( $choose->( 32, @rows ), $count ) & qword($mask);
}

sub mix ( $target, $input ) {
    my @sums;
    for my $side ( 0, 1 ) {
        my $word   = $input->[$side];
        my $counts = ( $word + $word ) & 0x3c3c_3c3c;
        for my $byte ( 4 * $side .. 4 * $side + 3 ) {
            my $outputs = outputs( $byte, $word, $counts );
            $sums[ $byte % 2 ] = $byte < 2 ? $outputs : $sums[ $byte % 2 ] ^ $outputs;
            $counts >>= 8;
        }
    }
    my $sum = xor_all(@sums);
    my ( $low, $high ) = ( $sum->as(4), ( $sum >> 32 )->as(4) );
    return [
        map { $target->[$_] ^ rotate_right( $low, 4 * $_ ) ^ rotate_right( $high, $SKEW + 4 * $_ ) }
            0,
        1
    ];
}

sub keyed ( $half, $key ) {
    return [ map { $half->[$_] ^ $key->plus( 4 * $_ ) } 0, 1 ];
}

# A subroutine takes its secrets in vectors.
sub in_vectors ($block) {
    return [ map { to_vector($_) } $block->@* ];
}

sub in_scalars ($block) {
    return [ map { extract_element( $_, 0, 4 ) } $block->@* ];
}

sub rounds ( $direction, $keys, $block ) {
    my @halves = map { [ rotate_left( $_, 1 ), rotate_right( $_, 3 ) ] } in_scalars($block)->@*;
    my ($result) = crypt_held( \&mix, \&keyed, $direction, $keys, \@halves );
    return in_vectors( [ map { rotate_right( $_->[0], 1 ) } $result->@* ] );
}

sub crypt_block ( $direction, $keys, $block ) {
    return in_scalars(
        shared_block_crypt( 'des_rotate', \&rounds )->( $direction, $keys, in_vectors($block) ) );
}

word_kernel(
    name          => 'des-rotate-x64',
    primitive     => 'des_cipher',
    features      => [],
    constant_time => 1,
    block_bytes   => 8,
    read_ahead    => 1,
    load          => \&load_permuted,
    store         => sub ( $to, @halves ) { store( $to, join_permuted(@halves) ) },
    store_xored   => sub ( $to, $other, @halves ) { store( $to, join_permuted(@halves) ^ $other ) },
    both_directions( \&crypt_block ),
);
write_kernels();
