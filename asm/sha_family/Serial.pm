# finish_fn and iterate_fn, around any kernel's rounds of SHA-1 or SHA-2. Both are constant-time.
#
# A piece is 16 bytes of a block or a digest, in memory's order. %how describes the kernel:
#
#   block_bytes, digest_sizes   the sizes of digest that it serves, the whole state's first
#   absorb   takes messages, each as [ its state in memory, a block's pieces ], and returns
#            an array of the digest's pieces for each
package sha_family::Serial;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use kernels::Declare;

our @EXPORT_OK = qw(block_pieces iterate_chains define_finish_and_iterate);

sub _offsets ($bytes) {
    return map { 16 * $_ } 0 .. ( $bytes - 1 ) / 16;
}

sub block_pieces ( $block, $bytes ) {
    return map { at( $block, $_ ) } _offsets($bytes);
}

sub _store_digest ( $out, $out_bytes, $sizes, @pieces ) {
    my ( $size, @other_sizes ) = $sizes->@*;
    my $whole = int $size / 16;
    my $store = sub {
        store( at( $out, $size - 16 ), palignr( @pieces[ $whole, $whole - 1 ], $size % 16 ) )
            if $size % 16;
        store( at( $out, 16 * $_ ), $pieces[$_] ) for 0 .. $whole - 1;
    };
    return $store->() if !@other_sizes;
    return branch( $out_bytes == $size,
        [], $store, sub { _store_digest( $out, $out_bytes, \@other_sizes, @pieces ) } );
}

sub _finish ( $how, @arguments ) {
    my ( $state, $block, $marker, $bits, $out, $out_bytes ) = @arguments;
    my @pieces = map { load( at( $marker, $_ ) ) | at( $block, $_ )->aligned }
        _offsets( $how->{block_bytes} );
    $pieces[-1] |= pshufb( to_vector($bits), byte_constant( (0x80) x 8, reverse 0 .. 7 ) );

    my ($digest) = $how->{absorb}->( [ at($state), @pieces ] );
    my $zero = zero();
    store( at( $state, $_ ), $zero ) for _offsets( $how->{digest_sizes}[0] );
    store( at( $block, $_ ), $zero ) for _offsets( $how->{block_bytes} );
    return _store_digest( $out, $out_bytes, $how->{digest_sizes}, $digest->@* );
}

sub _padded ( $how, $padding, @digest ) {
    my $piece = sub ( $name, $offset ) {
        at( $padding, offset_of( 'hmac_padding', $name ) + $offset )->aligned;
    };
    my @pieces = map { $piece->( 'block', $_ ) } _offsets( $how->{block_bytes} );
    $pieces[$_] = $digest[$_] & $piece->( 'kept', 16 * $_ ) | $pieces[$_] for keys @digest;
    return @pieces;
}

# Takes each struct hmac_chain $count iterations on, side by side.
sub iterate_chains ( $how, $padding, $count, @chains ) {
    my $member = sub ( $i, $name ) { at( $chains[$i], offset_of( 'hmac_chain', $name ) )->aligned };
    my $pieces = sub ( $i, $name ) {
        map { $member->( $i, $name )->plus($_) } _offsets( $how->{digest_sizes}[0] );
    };
    my @latest = map {
        [ map { load($_) } $pieces->( $_, 'latest' ) ]
    } keys @chains;
    my $iteration = sub {
        for my $pad (qw(pads.inner pads.outer)) {
            @latest = $how->{absorb}->(
                map { [ $member->( $_, $pad ), _padded( $how, $padding, $latest[$_]->@* ) ] }
                    keys @chains
            );
        }
        for my $i ( keys @chains ) {
            my @sum = $pieces->( $i, 'sum' );
            store( $sum[$_], $latest[$i][$_] ^ $sum[$_] ) for keys @sum;
        }
    };

    repeat( $count, [ \@latest ], $iteration );
    for my $i ( keys @chains ) {
        store( $_, shift $latest[$i]->@* ) for $pieces->( $i, 'latest' );
    }
    return;
}

sub define_finish_and_iterate ( $kernel, %how ) {
    my %narrow = ( $kernel->%*, width => 16 );
    kernel_function( \%narrow, 'finish', 6, sub (@arguments) { _finish( \%how, @arguments ) } );
    kernel_function( \%narrow, 'iterate', 3,
        sub ( $padding, $chain, $count ) { iterate_chains( \%how, $padding, $count, $chain ) } );
    return;
}

1;
