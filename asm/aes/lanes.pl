# AES-CBC encryption of 8 or 16 messages at once, each under its own key: chains_fn. The key rows
# are the round keys. A step is too short to pay for rows of text, so it reads the messages itself.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Lanes qw(row_bytes lane_kernels chain_field pointer_table gather_lanes scatter_lanes);

my @TARGETS = (
    { name => 'aes-lanes-vaes-avx512', features => [qw(avx512 vaes)] },
    { name => 'aes-lanes-vaes-avx2',   features => ['vaes'] },
    { name => 'aes-lanes-aesni-avx',   features => [qw(aesni avx)] },
    { name => 'aes-lanes-aesni-sse',   features => ['aesni'] },
);

sub lane_count () { return has('avx512') ? 16 : width() / 2 }

sub run ( $keys, $chains, $steps, $key_rows ) {
    my $per_vector = width() / 16;
    my $lanes      = lane_count();
    my @vectors    = 0 .. $lanes / $per_vector - 1;
    my $stride     = row_bytes( $lanes, 16 );
    my ( $in, $out ) = map { pointer_table( $chains, $lanes, $_ ) } qw(in out);
    my $last_keys = $keys + ( $key_rows - 1 ) * $stride;
    my $offset    = scalar_constant(0);

    my $key = sub ( $row, $round, $v ) { at( $row, $round * $stride + $v * width() )->aligned };
    my $ivs = sub ($v) {
        sub ($part) { chain_field( $chains, $v * $per_vector + $part, 'iv' ) }
    };
    my $blocks = sub ( $pointers, $v ) {
        sub ($part) { at( $pointers->( $v * $per_vector + $part ), 0, $offset ) }
    };

    my @state  = map { gather_lanes( $ivs->($_) ) } @vectors;
    my $rounds = sub (@numbers) {
        for my $round (@numbers) {
            $state[$_] = aesenc( $state[$_], $key->( $keys, $round, $_ ) ) for @vectors;
        }
    };
    my $for_longer_keys = sub {
        $rounds->( 10, 11 );
        branch( $key_rows > 13, [ \@state ], sub { $rounds->( 12, 13 ) } );
    };
    my $step = sub {
        $state[$_] ^= gather_lanes( $blocks->( $in, $_ ) ) ^ $key->( $keys, 0, $_ ) for @vectors;
        $rounds->( 1 .. 9 );
        branch( $key_rows > 11, [ \@state ], $for_longer_keys );
        $state[$_] = aesenclast( $state[$_], $key->( $last_keys, 0, $_ ) ) for @vectors;
        scatter_lanes( $state[$_], $blocks->( $out, $_ ) ) for @vectors;
        $offset += 16;
    };
    repeat( $steps, [ \@state, \$offset ], $step );
    scatter_lanes( $state[$_], $ivs->($_) ) for @vectors;
    return;
}

lane_kernels( \@TARGETS, primitive => 'aes_cipher', lanes => \&lane_count, run_chains => \&run );
write_kernels();
