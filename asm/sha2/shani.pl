# SHA-256 on the SHA extensions: compress_fn, finish_fn and iterate_fn, constant-time.
use v5.36;

use PerlAsm;
use kernels::Declare;
use sha2::Extensions   qw(load_state store_state compress_blocks describe_rounds);
use sha_family::Serial qw(block_pieces define_finish_and_iterate);

sub compress ( $state, $in, $blocks ) {
    my @halves = load_state( at($state) );
    my $step   = sub {
        my ($after) = compress_blocks( [ @halves, block_pieces( $in, 64 ) ] );
        @halves = map { paddd( $after->[$_], $halves[$_] ) } 0, 1;
        $in += 64;
    };
    repeat( $blocks, [ \@halves, \$in ], $step );
    return store_state( at($state), @halves );
}

my %KERNEL = (
    name          => 'sha256-shani-sse',
    primitive     => 'sha256_digest',
    features      => ['sha'],
    constant_time => 1
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
define_finish_and_iterate( \%KERNEL, describe_rounds() );
write_kernels();
