# Poly1305 in general registers, between the instructions of ChaCha20's rounds in vectors.
package chacha20::Stitch;
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use poly1305::Words qw(load_key load_sum store_sum with_block);

my $BLOCK_BYTES = 16;

sub _member ( $text, $name ) { return at( $text, offset_of( 'text_to_hash', $name ) )->public }

sub new ( $package, $poly, $text, $pass_bytes ) {
    my ( $next, $blocks, $first )
        = map { load_scalar( _member( $text, $_ ) ) } qw(next blocks first_pass_blocks);
    return bless {
        poly       => $poly,
        text       => $text,
        pass_bytes => $pass_bytes,
        key        => load_key($poly),
        sum        => [ load_sum($poly) ],
        next       => $next,
        end        => $next + ( $blocks << 4 ),
        due        => $next + ( $first << 4 ),    # how far the next pass must get
    }, $package;
}

sub carried ($self) { return $self->{sum}, \$self->{next}, \$self->{due} }

sub _hash ( $self, $blocks ) {
    $self->{sum}->@*
        = with_block( $self->{key}, $self->{sum}, at( $self->{next}, $BLOCK_BYTES * $_ ) )
        for 0 .. $blocks - 1;
    $self->{next} += $BLOCK_BYTES * $blocks;
    return;
}

# As `repeat`, and hashes what is due: between the rounds, and any rest after them.
sub repeat_hashing ( $self, $count, $carried, $body ) {
    my $step    = int( $self->{pass_bytes} / $BLOCK_BYTES / $count );
    my @hashing = ( $self->{sum}, \$self->{next} );
    my $due     = select_if( $self->{due} < $self->{end}, $self->@{qw(due end)} );
    my $most    = $self->{next} + $count * $step * $BLOCK_BYTES;
    my $limit   = select_if( $due < $most, $due, $most ) - $step * $BLOCK_BYTES;
    my $to_go   = scalar_constant($count);

    loop_while(
        sub { $self->{next} <= $limit },
        [ \$to_go, @hashing, $carried->@* ],
        sub {
            interleave( $body, sub { $self->_hash($step) } );
            $to_go -= 1;
        }
    );
    branch( $to_go != 0, $carried, sub { repeat( $to_go, $carried, $body ) } );
    loop_while( sub { $self->{next} < $due }, \@hashing, sub { $self->_hash(1) } );
    $self->{due} = $due + $self->{pass_bytes};
    return;
}

sub finish ($self) {
    store( _member( $self->{text}, 'next' ), $self->{next} );
    return store_sum( $self->{poly}, $self->{sum}->@* );
}

1;
