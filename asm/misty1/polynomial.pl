# MISTY1 a block at a time, in constant time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use misty1::KeySchedule qw(set_key_function);
use misty1::Rounds      qw(misty1);
use misty_family::PolynomialUnit;

my @TARGETS = (
    { name => 'misty1-polynomial-avx2', features => ['avx2'] },
    { name => 'misty1-polynomial-sse2', features => [] },
);

for my $target (@TARGETS) {
    misty_family::PolynomialUnit->serial_kernel( misty1(), $target->%* );
    set_key_function( 'misty_family::PolynomialUnit', $target->%*, constant_time => 1 );
}
write_kernels();
