# MISTY1 on AVX-512's permutes, in constant time: serial modes, and packets.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use misty1::Rounds qw(misty1);
use misty_family::PairedPermutes;
use misty_family::PermuteUnit;

misty_family::PermuteUnit->parallel_kernel( misty1(), name => 'misty1-permute-avx512' );
misty_family::PairedPermutes->kernels_for( misty1() );
write_kernels();
