# AES's key expansion as one loop, for S-boxes that are too long to unroll.
package aes::Expansion;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2 qw(inverse_map);
use aes::Rounds  qw(rounds_field);
use aes::Tower   qw(map_bytes);

our @EXPORT_OK = qw(set_key_body);

my @ROUND_CONSTANTS = ( ( map { 1 << $_ } 0 .. 7 ), 0x1b, 0x36 );

sub _prefix_sums ($words) {
    $words ^= pslldq( $words, $_ ) for 4, 8;
    return $words;
}

# The body of a set_key_fn. $add_sub_bytes adds SubBytes of its second argument to its first. If
# it works in another $basis, the words stay there, and only their copies are mapped back.
#
# A step makes as many words as the key has: the first four are `head`, any others `tail`, and
# `latest` has the last of them in every column.
sub set_key_body ( $add_sub_bytes, $basis = undef ) {
    my $enter     = sub ($words) { $basis ? map_bytes( $basis,              $words ) : $words };
    my $leave     = sub ($words) { $basis ? map_bytes( inverse_map($basis), $words ) : $words };
    my @constants = map { ( $basis ? $basis->[$_] : $_ ) x 4 } @ROUND_CONSTANTS;

    return sub ( $schedule, $key, $key_bytes ) {
        my $first    = load( at($key) );
        my $head     = $enter->($first);
        my $tail     = $enter->( load( at( $key, -16, $key_bytes ) ) );
        my $latest   = pshufd( $tail, 0xff );
        my $constant = address_of( table( pack 'V*', @constants ) );
        my $end      = address_of( at( $schedule, 6 * 16, $key_bytes, 4 ) );

        # A longer key's last round keys must not outlive it.
        store( at( $schedule, 16 * $_ ), zero() ) for 11 .. 14;
        store( rounds_field($schedule),  ( $key_bytes->as(4) >> 2 ) + 6 );
        store( at($schedule),            $first );
        branch( $key_bytes == 24, [ \$tail ], sub { $tail = psrldq( $tail, 8 ) } );

        my $advance_tail = sub {
            store( at( $schedule, 16 ), $leave->($tail) );
            $tail = _prefix_sums($tail);
            branch(
                $key_bytes == 32,
                [ \$tail, \$latest ],
                sub { $latest = pshufd( $tail = $add_sub_bytes->( $tail, $latest ), 0xff ) },
                sub { $latest = pshufd( $tail ^= $latest,                           0x55 ) }
            );
        };
        my $step = sub {
            $head   = _prefix_sums($head) ^ at($constant)->aligned;
            $head   = $add_sub_bytes->( $head, rotate_lanes_left( $latest, -8 ) );
            $latest = pshufd( $head, 0xff );
            branch( $key_bytes > 16, [ \$tail, \$latest ], $advance_tail );
            $schedule += $key_bytes;
            $constant += 16;
            store( at($schedule), $leave->($head) );
            return $schedule != $end;
        };
        do_while( [ \( $head, $tail, $latest, $constant, $schedule ) ], $step );
    };
}

1;
