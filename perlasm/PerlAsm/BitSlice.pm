# The bitslicing layer's vocabulary in one import. docs/perlasm.md is the manual.
package PerlAsm::BitSlice;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::BitSlice::Counter;
use PerlAsm::BitSlice::Layout;
use PerlAsm::BitSlice::Overlap;
use PerlAsm::BitSlice::SBox;
use PerlAsm::BitSlice::Transpose;

our @EXPORT = (
    @PerlAsm::BitSlice::Counter::EXPORT, @PerlAsm::BitSlice::Layout::EXPORT,
    @PerlAsm::BitSlice::Overlap::EXPORT, @PerlAsm::BitSlice::SBox::EXPORT,
    @PerlAsm::BitSlice::Transpose::EXPORT,
);

1;
