# Poly1305: poly1305_fn and poly1305_finish_fn in general registers, and poly1305_lanes_fn in
# vectors. All are constant-time, and the generator proves that no limb overflows.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use poly1305::Lanes qw(absorb_in_lanes);
use poly1305::Limbs qw(%RADIX_26 %RADIX_44);
use poly1305::Words qw(load_key load_sum store_sum with_block write_tag);

my %COMMON = (
    primitive     => 'poly1305_primitive',
    constant_time => 1,
    safe_because  => {
        map { $_ => 'the caller sets MXCSR where that matters' }
            qw(pmuludq vpmadd52luq vpmadd52huq)
    },
);
my %ON_MUL  = ( absorb   => 'poly1305-x64',  finish => 'poly1305-x64' );
my %ON_MULX = ( absorb   => 'poly1305-avx2', finish => 'poly1305-avx2' );
my %IFMA    = ( features => [qw(ifma bmi2)], radix => \%RADIX_44, shares => \%ON_MULX );

my @TARGETS = (
    { name => 'poly1305-x64', features => [], width => 8, least_blocks => 'SIZE_MAX' },
    {
        name         => 'poly1305-avx',
        features     => ['avx'],
        width        => 16,
        least_blocks => 12,
        radix        => \%RADIX_26,
        shares       => \%ON_MUL
    },
    {
        name         => 'poly1305-avx2',
        features     => [qw(avx2 bmi2)],
        width        => 32,
        least_blocks => 8,
        radix        => \%RADIX_26
    },
    { name => 'poly1305-ifma-avx512vl', %IFMA, width => 32, least_blocks => 8 },
    { name => 'poly1305-ifma-avx512',   %IFMA, width => 64, least_blocks => 12 },
);

sub absorb ( $poly, $in, $blocks ) {
    my $end = address_of( at( $in, 0, $blocks + $blocks, 8 ) );
    my ( $key, @sum ) = ( load_key($poly), load_sum($poly) );
    do_while(
        [ \@sum, \$in ],
        sub {
            @sum = with_block( $key, \@sum, at($in) );
            $in += 16;
            return $in != $end;
        }
    );
    return store_sum( $poly, @sum );
}

sub finish ( $poly, $tag, $last, $top_bit ) {
    my @sum = load_sum($poly);
    branch( $last != 0, [ \@sum ],
        sub { @sum = with_block( load_key($poly), \@sum, at($last), $top_bit & 1 ) } );
    return write_tag( $poly, $tag, \@sum );
}

for my $target (@TARGETS) {
    my %kernel = ( %COMMON, $target->%* );
    my %scalar = ( %kernel, width => 16 );

    declare_kernel( poly1305 => \%kernel, lanes => $target->{width} / 8, $target->%{least_blocks} );
    kernel_function( \%scalar, 'absorb', 3, \&absorb ) if !$target->{shares};
    kernel_function( \%scalar, 'finish', 4, \&finish ) if !$target->{shares};
    next if !$target->{radix};
    kernel_function( \%kernel, 'absorb_in_lanes', 4,
        sub (@arguments) { absorb_in_lanes( $target->{radix}, @arguments ) } );
}
write_kernels();
