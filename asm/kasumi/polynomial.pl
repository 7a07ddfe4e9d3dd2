# KASUMI a block at a time, in constant time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::Rounds qw(kasumi);
use kernels::Declare;
use misty_family::PolynomialUnit;

my @TARGETS = (
    { name => 'kasumi-polynomial-avx2', features => ['avx2'] },
    { name => 'kasumi-polynomial-sse2', features => [] },
);

misty_family::PolynomialUnit->serial_kernel( kasumi(), $_->%* ) for @TARGETS;
write_kernels();
