# A place among the round keys of byte-sliced code. They come in rows of 16 bytes, and each byte has
# a slice: a vector if every lane has its own key, and else four copies, the least that a load alone
# can broadcast.
package bytewise::KeySlices;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(spread_row spread_keys spread_slice);

my $COPIES    = 4;
my $ROW_BYTES = 16 * $COPIES;

sub spread_row ( $memory, $row ) {
    for my $offset ( map { $_ * width() } 0 .. $ROW_BYTES / width() - 1 ) {
        my @order = map { int( ( $offset + $_ ) / $COPIES ) } 0 .. width() - 1;
        store( $memory->plus($offset), pshufb( $row, byte_constant(@order) ) );
    }
    return $memory;
}

sub spread_slice ( $memory, $byte ) { return $memory->plus( $COPIES * $byte )->splat($COPIES) }

# Each call spreads its keys into the frame, behind their count: a context has no room for them.
sub spread_keys ( $keys, $rows, $most_rows ) {
    my $spread = scratch( $ROW_BYTES * ( 1 + $most_rows ) );
    my $next   = address_of($spread);
    store( $spread, $rows );
    my $row = sub {
        $next += $ROW_BYTES;
        spread_row( at($next), broadcast( at($keys), 16 ) );
        $keys += 16;
    };
    repeat( $rows, [ \$keys, \$next ], $row );
    return address_of($spread);
}

# From what spread_keys returned.
sub shared ( $package, $spread ) {
    return bless { row => $spread + $ROW_BYTES, rows => load_scalar( at($spread)->public ) },
        $package;
}

sub per_lane ( $package, $keys, $rows ) {
    return bless { row => $keys, rows => $rows, is_per_lane => 1 }, $package;
}

sub rows        ($self) { return $self->{rows} }
sub is_per_lane ($self) { return $self->{is_per_lane} }
sub carried     ($self) { return \$self->{row} }

# A byte of the present row, as an operand.
sub slice ( $self, $byte ) {
    return at( $self->{row}, width() * $byte )->aligned if $self->is_per_lane;
    return spread_slice( at( $self->{row} ), $byte );
}

sub next_row ($self) {
    $self->{row} += $self->is_per_lane ? 16 * width() : $ROW_BYTES;
    return;
}

1;
