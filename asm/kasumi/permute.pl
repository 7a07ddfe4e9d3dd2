# KASUMI on AVX-512's permutes, in constant time: serial modes, and packets.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::Rounds qw(kasumi);
use kernels::Declare;
use misty_family::PairedPermutes;
use misty_family::PermuteUnit;

misty_family::PermuteUnit->parallel_kernel( kasumi(), name => 'kasumi-permute-avx512' );
misty_family::PairedPermutes->kernels_for( kasumi() );
write_kernels();
