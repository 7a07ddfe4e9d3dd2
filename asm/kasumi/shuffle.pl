# KASUMI on AVX2's shuffles, in constant time: serial modes, and packets 4 blocks at a time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::Rounds qw(kasumi);
use kernels::Declare;
use misty_family::PairedShuffles;

misty_family::PairedShuffles->kernels_for( kasumi() );
write_kernels();
