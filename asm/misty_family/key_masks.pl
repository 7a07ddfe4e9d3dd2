# Spreads the bits of K and K' over the masks of misty_family::SlicedKeys: prepare_fn,
# constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;

sub spread ( $mask_bytes, $masks, $schedule ) {
    my $word_bytes = 16 * $mask_bytes;
    my @selectors  = unpack '(a' . width() . ')*', join q{},
        map { pack( 'v', 1 << $_ ) x ( $mask_bytes / 2 ) } 0 .. 15;

    my $spread_word = sub {
        my $word = broadcast( at($schedule), 4 );
        for my $i ( keys @selectors ) {
            my $bits = load( table( $selectors[$i] ) );
            store( at( $masks, $i * width() ), pcmpeqw( $word & $bits, $bits ) );
        }
        $schedule += 4;
        $masks    += $word_bytes;
    };
    return repeat( 16, [ \$schedule, \$masks ], $spread_word );
}

for my $form ( [ 'misty-word-masks', 4, 'avx' ], [ 'misty-vector-masks', 16 ] ) {
    my ( $name, $mask_bytes, @features ) = @$form;
    declare_form(
        name     => $name,
        features => \@features,
        bytes    => 16 * 16 * $mask_bytes,
        both     => sub (@pointers) { spread( $mask_bytes, @pointers ) },
    );
}
write_kernels();
