# GHASH and POLYVAL on PCLMULQDQ and VPCLMULQDQ: ghash_extend_fn and ghash_fn, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use ghash::Field qw(reverse_bytes);
use ghash::Hash;
use ghash::Powers qw(table_middle extend_powers);
use kernels::Declare;

my $FEW_BLOCKS = 3;

my @TARGETS = (
    { name => 'ghash-vpclmul-avx512', features => [qw(avx512 vpclmul pclmul)], powers => 64 },
    { name => 'ghash-vpclmul-avx2',   features => [qw(vpclmul pclmul)],        powers => 32 },
    { name => 'ghash-pclmul-avx',     features => [qw(pclmul avx)],            powers => 16 },
    { name => 'ghash-pclmul-sse',     features => ['pclmul'],                  powers => 16 },
);

sub absorb_any ($hash) {
    $hash->take_steps(
        $hash->blocks_left,
        [ $hash->carried ],
        sub ($groups) { $hash->absorb_groups($groups) }
    );
    return $hash->finish;
}

# A few blocks are mostly a header or the lengths, just stored. A wider load would stall on them.
sub absorb ( $polyval, $table, $state, $text, $blocks ) {
    my $in_order = $polyval ? \&load : \&reverse_bytes;
    my ($value)  = at_width( 16, sub { $in_order->( at($state) ) } );
    my $hash     = ghash::Hash->new(
        table   => at($table),
        middle  => table_middle( at($table) ),
        value   => $value,
        text    => $text,
        blocks  => $blocks,
        polyval => $polyval
    );
    my $any = sub { absorb_any($hash) };
    my $few = sub {
        at_width( 16, sub { $hash->finish } );
    };
    width() == 16 ? $any->() : branch( $blocks <= $FEW_BLOCKS, [ $hash->carried ], $few, $any );
    return at_width( 16, sub { store( at($state), $in_order->( $hash->value->$* ) ) } );
}

for my $target (@TARGETS) {
    my %kernel = ( $target->%*, constant_time => 1 );
    declare_kernel( ghash => \%kernel, powers => $target->{powers} );
    kernel_function( \%kernel, 'extend',         3, \&extend_powers );
    kernel_function( \%kernel, 'absorb',         4, sub (@arguments) { absorb( 0, @arguments ) } );
    kernel_function( \%kernel, 'absorb_polyval', 4, sub (@arguments) { absorb( 1, @arguments ) } );
}
write_kernels();
