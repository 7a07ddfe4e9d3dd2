# The function g from twofish::Layout's tables, in general registers. Addresses depend on secrets.
package twofish::Tables;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::Registers qw(register_set);
use twofish::Layout    qw(column_at);

our @EXPORT_OK = qw(g_by_tables);

# Of a word rotated left by $rotation bytes. The order is the quickest found on Zen 3.
sub g_by_tables ( $keys, $word, $rotation ) {
    my $copy    = copy( $word, result_limit => register_set(qw(rax rbx rcx rdx)) );
    my @indexes = ( zero_extend( $word, 1 ), high_byte($copy) );
    $indexes[3] = $word >> 24;
    $indexes[2] = zero_extend( $copy >> 16, 1 );

    my @entries
        = map { column_at( $keys, ( $_ + $rotation ) % 4 )->indexed( $indexes[$_], 4 ) } 0 .. 3;
    return xor_all( load_scalar( $entries[0], 4 ), @entries[ 1, 3, 2 ] );
}

1;
