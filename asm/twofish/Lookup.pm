# Looks each byte of a vector up in a table of 256, by vpermi2b or pshufb: no address is secret.
package twofish::Lookup;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(look_up rows_per_run);

sub _look_up_by_permutes ( $sbox, @indexes ) {
    my @quarters = map { load( $sbox->plus( 64 * $_ ) ) } 0 .. 3;
    my @entries;
    for my $index (@indexes) {
        my $is_high = vpmovb2m($index);
        my @halves  = map { vpermi2b( $index, @quarters[ $_, $_ + 1 ] ) } 0, 2;
        push @entries, vpblendmb( @halves, { mask => $is_high } );
    }
    return @entries;
}

# In the rows of twofish::Layout, each run of so many rows starts with a plain one. Shorter runs take
# fewer indexes and more blends.
sub rows_per_run () { return has('avx') ? 4 : 8 }

sub _by_top_bit ( $chooser, $if_clear, $if_set ) {
    return vpblendvb( $if_clear, $if_set, $chooser ) if has('avx');
    return $if_clear ^ ( ( $if_set ^ $if_clear ) & pcmpgtb( zero(), $chooser ) );
}

sub _choose_run ( $index, @entries ) {
    if ( @entries == 4 ) {
        my $next_bit = paddb( $index, $index );
        @entries = map { _by_top_bit( $next_bit, @entries[ $_, $_ + 1 ] ) } 0, 2;
    }
    return _by_top_bit( $index, @entries );
}

# pshufb gives zero for a negative index. An index that drops by 16 for each row thus takes the
# differences up to its own row, whose sum is that row.
sub _look_up_by_shuffles ( $rows, @indexes ) {
    my $length = rows_per_run();
    my @within = map { $_ & constant( chr( 16 * $length - 1 ) ) } @indexes;
    my @sums;
    for my $row ( 0 .. $length - 1 ) {
        @within = map { psubb( $_, constant("\x10") ) } @within if $row > 0;
        for my $run ( 0 .. 16 / $length - 1 ) {
            my $differences = $rows->plus( 16 * ( $length * $run + $row ) );
            $differences = broadcast( $differences, 16 ) if has('avx');
            my @terms = map { pshufb( $differences, $_ ) } @within;
            $sums[$_][$run] = xor_all( $sums[$_][$run] // (), $terms[$_] ) for keys @terms;
        }
    }
    return map { _choose_run( $indexes[$_], $sums[$_]->@* ) } keys @indexes;
}

# One S-box on each of @indexes. It is plain with VBMI, and in rows without.
sub look_up ( $sbox, @indexes ) {
    return has('vbmi')
        ? _look_up_by_permutes( $sbox, @indexes )
        : _look_up_by_shuffles( $sbox, @indexes );
}

1;
