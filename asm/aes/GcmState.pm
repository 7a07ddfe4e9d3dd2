# A struct gcm_key and a struct gcm_message, from their addresses.
package aes::GcmState;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use aes::Rounds qw(round_keys);

our @EXPORT_OK = qw(field count keys_of table_of);

sub field ( $message, $name ) { return at( $message, offset_of( 'gcm_message', $name ) )->aligned }

sub count ( $message, $name ) { return load_scalar( field( $message, $name )->public ) }

sub keys_of ($key) {
    return round_keys(
        load_scalar( at( $key, offset_of( 'gcm_key', 'cipher.storage' ) )->public ) );
}

sub table_of ($key) { return at( $key, offset_of( 'gcm_key', 'hash.table' ) ) }

1;
