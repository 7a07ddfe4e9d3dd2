# Byte-sliced DES and Triple DES for short messages, in constant time: 16 blocks at once, with 16
# bytes of a vector for each S-box's input. The keys are a struct des_schedule.
#
# An S-box is four pshufb, whose tables have each output bit where the next round's S-boxes want it.
# That leaves little of P and E but to mask the bits and add them. With AVX2 a vector's lanes have
# different tables: the low ones serve bytes 0 to 3 of an expanded half, and the high ones 4 to 7.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first pairs sum0);

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words in_fours);
use des::Expanded      qw(box_table crypt_held);
use des::Permutation   qw(permute_words restore_words);
use des::Schedule      qw(boxes_by_byte);
use des::Standard      qw(box_input box_output);
use kernels::Declare;
use modes::Directions qw(both_directions shared_crypt);
use modes::Wide       qw(wide_kernel);

my @BOXES = boxes_by_byte();

sub slice_count () { return 128 / width() }

# The bytes of an expanded half that a slice holds, lane by lane.
sub bytes_of ($slice) {
    return grep { $_ % slice_count() == $slice } keys @BOXES;
}

# Each `bit` of a box's output, with a `byte` and `place` that it goes to. The table has it at the
# place `found`, which is another only where two bits want the same.
sub wires_of ($box) {
    my ( @wires, %is_taken );
    for my $byte ( keys @BOXES ) {
        for my $place ( 0 .. 5 ) {
            my $wanted = box_input( $BOXES[$byte], $place );
            my $bit    = first { box_output( $box, $_ ) == $wanted } 0 .. 3;
            next if !defined $bit;
            push @wires, { bit => $bit, byte => $byte, place => $place };
            $wires[-1]{found} = $place if !$is_taken{$place}++;
        }
    }
    $_->{found} //= first { !$is_taken{$_}++ } map { $_ % 8 } $_->{place} + 4 .. 15 for @wires;
    return @wires;
}
my @WIRES = map { [ wires_of($_) ] } @BOXES;

sub wired_table ($byte) {
    my $entry = sub ($output) {
        sum0 map { ( $output >> $_->{bit} & 1 ) << $_->{found} } $WIRES[$byte]->@*;
    };
    return [ map { $entry->($_) } box_table( $BOXES[$byte] ) ];
}

# pshufb gives zero for a negative index, so each row of 16 corrects the rows before it.
sub look_up ( $slice, $input ) {
    my @tables = map { wired_table($_) } bytes_of($slice);
    my @rows;
    for my $first ( 0, 16, 32, 48 ) {
        my @entries;
        for my $table (@tables) {
            push @entries,
                map { $table->[$_] ^ ( $first && $table->[ $_ - 16 ] ) } $first .. $first + 15;
        }
        my $index = $first ? psubb( $input, byte_constant($first) ) : $input;
        push @rows, pshufb( byte_constant(@entries), $index );
    }
    return ( $rows[0] ^ $rows[1] ) ^ ( $rows[2] ^ $rows[3] );
}

# The bits that go from a slice to each other one, as masks for its lanes: by whether they change
# lanes, by how far they must shift to the right, and by that other slice.
sub routes_of ($slice) {
    my %routes;
    for my $byte ( bytes_of($slice) ) {
        for my $wire ( $WIRES[$byte]->@* ) {
            my ( $from, $to ) = map { int( $_ / slice_count() ) } $byte, $wire->{byte};
            my $move  = join q{ }, $from ^ $to, $wire->{found} - $wire->{place};
            my $masks = $routes{$move}{ $wire->{byte} % slice_count() }
                //= [ (0) x ( width() / 16 ) ];
            $masks->[$to] |= 1 << $wire->{place};
        }
    }
    return %routes;
}

sub shifted_right ( $vector, $count ) {
    return $count > 0 ? psrlw( $vector, $count ) : $count ? psllw( $vector, -$count ) : $vector;
}

sub mix ( $target, $input ) {
    my @sums = $target->@*;
    for my $slice ( keys $input->@* ) {
        my @found  = look_up( $slice, $input->[$slice] );
        my %routes = routes_of($slice);
        push @found, vperm2i128( @found, @found, 0x01 ) if width() == 32;
        for my $move ( sort keys %routes ) {
            my ( $crosses, $distance ) = split q{ }, $move;
            my $moved = shifted_right( $found[$crosses], $distance );
            $sums[$_] ^= $moved & byte_constant( map { ($_) x 16 } $routes{$move}{$_}->@* )
                for sort keys $routes{$move}->%*;
        }
    }
    return \@sums;
}

sub keyed ( $half, $key ) {
    my $bytes = load($key);
    my $order = sub ($slice) {
        byte_constant( map { ($_) x 16 } bytes_of($slice) );
    };
    return [ map { $half->[$_] ^ pshufb( $bytes, $order->($_) ) } keys $half->@* ];
}

sub transpose_bytes (@vectors) {
    return map {
        pshufb( $_, byte_constant( map { $_ % 4 * 4 + ( $_ >> 2 ) } 0 .. 15 ) )
    } @vectors;
}

# Between two vectors and their low and high lanes, in either direction.
sub transpose_lanes (@pair) {
    return map { vperm2i128( @pair, $_ ) } 0x20, 0x31;
}

# Takes vectors of 32-bit halves.
sub expand_to_slices (@halves) {
    my @words = map { rotate_lanes_left( $_, 1 ) } @halves;
    push @words, map { rotate_lanes_left( $_, -3 ) } @halves;
    @words = map { $_ & byte_constant(0x3f) } @words;
    @words = map { transpose_lanes( @words[ $_, $_ + 2 ] ) } 0, 1 if width() == 32;
    return [ map { transpose_words( transpose_bytes( $_->@* ) ) } in_fours(@words) ];
}

sub compress_slices ($slices) {
    my @words = map { transpose_bytes( transpose_words( $_->@* ) ) } in_fours( $slices->@* );
    @words = ( map { transpose_lanes( $_->@* ) } pairs @words )[ 0, 2, 1, 3 ] if width() == 32;
    my @high = splice @words, @words / 2;
    return [ map { rotate_lanes_left( $words[$_], -1 ) | rotate_lanes_left( $high[$_], 3 ) }
            keys @high ];
}

sub crypt_vectors ( $direction, $keys, @vectors ) {
    my ( @lefts, @rights );
    for my $pair ( pairs @vectors ) {
        my @halves = permute_words( map { shufps( $pair->@*, $_ ) } 0x88, 0xdd );
        push @lefts,  $halves[0];
        push @rights, $halves[1];
    }
    my $sliced   = [ expand_to_slices(@lefts), expand_to_slices(@rights) ];
    my ($result) = crypt_held( \&mix, \&keyed, $direction, $keys, $sliced );
    my @sides    = map { compress_slices($_) } $result->@*;
    my @blocks;
    for my $i ( keys @lefts ) {
        my @words = restore_words( map { $_->[$i] } @sides );
        push @blocks, punpckldq(@words), punpckhdq(@words);
    }
    return @blocks;
}

my @TARGETS = (
    { name => 'des-bytesliced-avx2',  features => ['avx2'],  vectors => 4 },
    { name => 'des-bytesliced-ssse3', features => ['ssse3'], vectors => 8 },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive     => 'des_cipher',
        constant_time => 1,
        block_bytes   => 8,
        both_directions( shared_crypt( 'des_shuffle', \&crypt_vectors ) ),
    );
}
write_kernels();
