# A short run of bytes that starts and ends anywhere in a 16-byte block, as one pass under AVX-512's
# masks. Vectors line up with the blocks, so the first begins before the buffers.
# provider/modes/fragment.h says which runs will do.
package modes::Fragment;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;

our @EXPORT_OK = qw(run_fragment);

sub _mask_table (@masks) { return address_of( table( pack 'Q<*', @masks ) ) }

sub _first_bytes ($count) { return $count == 64 ? ~0 : ( 1 << $count ) - 1 }

sub _pass ( $run, $vectors, $body ) {
    my $self  = bless { $run->%*, vectors => $vectors }, __PACKAGE__;
    my $first = ~low_bits( $run->{offset} );
    my $ends  = _mask_table( map { _first_bytes($_) } 1 .. width() );
    my $final = at( $ends, -8 * ( 1 + width() * ( $vectors - 1 ) ), $run->{end}, 8 )->public;

    $self->{masks}[0] = to_mask( $vectors == 1 ? $first & $final : $first );
    $self->{masks}[ $vectors - 1 ] //= to_mask($final);
    return $body->($self);
}

sub _passes ( $run, $vectors, $body ) {
    my $pass = sub { _pass( $run, $vectors, $body ) };
    return $pass->() if $vectors * width() >= size_of('FRAGMENT_SPAN');

    # The shortest pass has few registers to wipe.
    return ( $vectors == 1 ? \&apart : \&branch )->(
        $run->{end} > $vectors * width(),             [],
        sub { _passes( $run, $vectors + 1, $body ) }, $pass
    );
}

# Takes `in`, maybe `out`, the `size`, and the `offset` into the first block. Calls $body with a
# pass of each length.
sub run_fragment ( $body, %run ) {
    $run{$_} -= $run{offset} for grep { $run{$_} } qw(in out);
    $run{end} = $run{size} + $run{offset};
    return _passes( \%run, 1, $body );
}

sub vectors ($self) { return $self->{vectors} }
sub places  ($self) { return 0 .. $self->{vectors} - 1 }

# Where the run ends, counted from the start of its first block.
sub end ($self) { return $self->{end} }

# Vector $i, with zeros around the run. One that is whole may still be in memory.
sub input ( $self, $i ) {
    my $memory = at( $self->{in}, $i * width() );
    return $self->{masks}[$i] ? load_masked( $memory, $self->{masks}[$i] ) : $memory;
}

sub put ( $self, $i, $value ) {
    my $memory = at( $self->{out}, $i * width() );
    return $self->{masks}[$i]
        ? store_masked( $memory, $value, $self->{masks}[$i] )
        : store( $memory, $value );
}

# $inside where vector $i has the run's bytes, and elsewhere $outside.
sub blend ( $self, $i, $inside, $outside ) {
    return $self->{masks}[$i]
        ? vpblendmb( $outside, $inside, { mask => $self->{masks}[$i] } )
        : $inside;
}

# The mask of the last vector's blocks that are whole.
sub whole_blocks ($self) {
    my $masks = _mask_table( map { _first_bytes( 16 * $_ ) } 0 .. width() / 16 );
    return to_mask(
        at( $masks, -width() / 2 * ( $self->{vectors} - 1 ), $self->{end} >> 4, 8 )->public );
}

# Of each last vector, the block in which the run ends.
sub last_blocks ( $self, @vectors ) {
    my $words = broadcast( $self->{end} - 1 >> 2, 4 ) & constant( pack 'V', 12 )
        | constant( pack 'V4', 0 .. 3 );
    return map { vpermd( $words, $_ )->as(16) } @vectors;
}

1;
