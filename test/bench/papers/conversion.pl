#!/usr/bin/env perl
# The bitsliced kernels' format conversion with no cipher between, for `bench papers`:
#   void f(uint8_t *slices, const uint8_t *blocks, size_t batches)
# Blocks have 16 bytes. Every batch goes to the same 128 slices.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::BitSlice;

my $BLOCK_BYTES = 16;

sub conversion_kernel ( $name, $features ) {
    my $body = sub ( $slices, $blocks, $batches ) {
        my %how = (
            block_bytes => $BLOCK_BYTES,
            read        => sub ($i) { at( $blocks, $i * width() ) },
            advance     => sub { $blocks += $BLOCK_BYTES * width() },
            carried     => [ \$blocks ],
        );
        repeat( $batches, [ \$blocks ], sub { blocks_to_slices( $slices, %how ) } );
    };
    return kernel(
        name          => $name,
        features      => $features,
        constant_time => 1,
        arguments     => 3,
        body          => $body
    );
}

conversion_kernel( 'blocks_to_slices_sse2',   [] );
conversion_kernel( 'blocks_to_slices_avx2',   ['avx2'] );
conversion_kernel( 'blocks_to_slices_avx512', ['avx512'] );
write_assembly();
