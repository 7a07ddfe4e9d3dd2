# A struct twofish_schedule, and the forms of the key. Each has the subkeys, and then the S-boxes:
# in `twofish-tables` each followed by its column of the MDS matrix, and in the `twofish-rows` forms
# in rows of 16 for pshufb, most of them XORed with the row before.
package twofish::Layout;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;

our @EXPORT_OK = qw(subkey_bytes rows_bytes tables_bytes subkey_at sbox_at column_at copy_subkeys);

my $SBOXES = offset_of( 'twofish_schedule', 'sboxes' );

sub subkey_bytes () { return 4 * 40 }
sub rows_bytes ()   { return $SBOXES + 4 * 256 }
sub tables_bytes () { return $SBOXES + 4 * 1024 }

sub subkey_at ( $keys, $number ) { return at( $keys, 4 * $number ) }

# In a schedule, or in rows.
sub sbox_at ( $keys, $box ) { return at( $keys, $SBOXES + 256 * $box )->aligned }

# In tables.
sub column_at ( $keys, $box ) { return at( $keys, $SBOXES + 1024 * $box )->aligned }

sub copy_subkeys ( $to, $from ) {
    store( at( $to, 16 * $_ ), load( at( $from, 16 * $_ ), 16 ) ) for 0 .. subkey_bytes() / 16 - 1;
    return;
}

1;
