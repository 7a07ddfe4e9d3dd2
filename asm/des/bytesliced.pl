# Byte-sliced DES and Triple DES for packets, in constant time: 64 blocks at once, with a vector for
# each S-box's input. The keys are a struct des_schedule.
#
# An S-box is one vpermb, whose table has each output bit where the next round's S-boxes want it.
# That leaves nothing of P and E but to mask the bits and add them.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first);

use PerlAsm;
use PerlAsm::ByteSlice qw(to_slices from_slices);
use des::Expanded      qw(box_table crypt_held);
use des::Halves        qw(to_halves from_halves);
use des::Schedule      qw(boxes_by_byte);
use des::Standard      qw(box_input box_output);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Wide       qw(wide_kernel);

my @BOXES = boxes_by_byte();

# The lookups that a box needs. Each has, by place in a byte, the output bit that goes there and the
# byte that takes it. Two that want the same place need a lookup each.
sub lookups_of ($box) {
    my @lookups;
    for my $byte ( keys @BOXES ) {
        for my $place ( 0 .. 5 ) {
            my $wanted = box_input( $BOXES[$byte], $place );
            my $bit    = first { box_output( $box, $_ ) == $wanted } 0 .. 3;
            next              if !defined $bit;
            push @lookups, {} if !grep { !$_->{$place} } @lookups;
            ( first { !$_->{$place} } @lookups )->{$place} = { bit => $bit, byte => $byte };
        }
    }
    return @lookups;
}

sub placed ( $lookup, $output ) {
    my $entry = 0;
    $entry |= ( $output >> $lookup->{$_}{bit} & 1 ) << $_ for keys $lookup->%*;
    return $entry;
}

sub mix ( $target, $input ) {
    my @sums = map { unfused($_) } $target->@*;
    for my $byte ( keys @BOXES ) {
        for my $lookup ( lookups_of( $BOXES[$byte] ) ) {
            my $table = byte_constant( map { placed( $lookup, $_ ) } box_table( $BOXES[$byte] ) );
            my $found = vpermb( $input->[$byte], $table );
            $sums[ $lookup->{$_}{byte} ] ^= $found & byte_constant( 1 << $_ )
                for sort keys $lookup->%*;
        }
    }
    return \@sums;
}

sub keyed ( $half, $key ) {
    return [ map { $half->[$_] ^ $key->plus($_)->splat(1) } keys $half->@* ];
}

sub crypt_vectors ( $direction, $keys, @vectors ) {
    my @pairs = map { [ to_halves($_) ] } @vectors;
    my @halves;
    for my $side ( 0, 1 ) {
        push @halves, [ to_slices( map { $_->[$side] } @pairs ) ];
    }
    my ($result) = crypt_held( \&mix, \&keyed, $direction, $keys, \@halves );
    @halves = map { [ from_slices( $_->@* ) ] } $result->@*;
    return map { from_halves( $halves[0][$_], $halves[1][$_] ) } keys @vectors;
}

wide_kernel(
    name          => 'des-bytesliced-avx512',
    primitive     => 'des_cipher',
    features      => [qw(vbmi gfni)],
    constant_time => 1,
    block_bytes   => 8,
    vectors       => 8,
    masked        => 1,
    both_directions( shared_crypt( 'des_bytesliced', \&crypt_vectors ) ),
);
write_kernels();
