# Vectors of consecutive counter blocks. Only the last 32 bits count; no branch sees them.
package modes::Counter;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(counter_vectors);

# A constant with a number for each block, in the place of the block's last four bytes.
sub _per_block ( $block_bytes, $number_of ) {
    my $padding = "\0" x ( $block_bytes - 4 );
    return constant( join q{},
        map { $padding . pack 'V', $number_of->($_) } 0 .. width() / $block_bytes - 1 );
}

sub _count_bits ($block_bytes) {
    return _per_block( $block_bytes, sub ($) {0xffffffff} );
}

# Reverses the last four bytes of each block.
sub _swap_counts ( $vector, $block_bytes ) {
    if ( has('ssse3') ) {
        my @from = map { $_ % $block_bytes < $block_bytes - 4 ? $_ : $_ ^ 3 } 0 .. 15;
        return pshufb( $vector, byte_constant(@from) );
    }
    my $halves = pshufhw( $block_bytes == 8 ? pshuflw( $vector, 0xb4 ) : $vector, 0xb4 );
    return $halves ^ (
        ( $halves ^ rotate_lanes_left( $halves, 8, 2 ) ) & _count_bits($block_bytes) );
}

# Starts $$state, which the caller carries through its loops, from the block in $first, or from
# $ahead blocks after it. Returns a sub that gives the next so many vectors; at a narrower width,
# one last vector.
sub counter_vectors ( $first, $block_bytes, $state, $ahead = undef ) {
    my $width = width();
    my $step  = _per_block( $block_bytes, sub ($) { $width / $block_bytes } );

    $state->$* = _swap_counts( broadcast( $first, $block_bytes ), $block_bytes );
    $state->$* = paddd( $state->$*, _per_block( $block_bytes, sub ($lane) {$lane} ) )
        if $width > $block_bytes;
    $state->$* = paddd( $state->$*, broadcast( $ahead, 4 ) & _count_bits($block_bytes) ) if $ahead;
    return sub ($vectors) {
        croak 'only one counter vector can be narrower' if width() < $width && $vectors > 1;
        return _swap_counts( $state->$*->as( width() ), $block_bytes ) if width() < $width;
        my @blocks;
        for ( 1 .. $vectors ) {
            push @blocks, _swap_counts( $state->$*, $block_bytes );
            $state->$* = paddd( $state->$*, $step );
        }
        return @blocks;
    };
}

1;
