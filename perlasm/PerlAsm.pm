# The generator library's whole vocabulary in one import. docs/perlasm.md is the manual.
package PerlAsm;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Bounds;
use PerlAsm::Control;
use PerlAsm::Kernel;
use PerlAsm::Leading;
use PerlAsm::Memory;
use PerlAsm::Output;
use PerlAsm::Scalar;
use PerlAsm::Target;
use PerlAsm::Transfer;
use PerlAsm::Vector;

our @EXPORT = (
    @PerlAsm::Bounds::EXPORT,  @PerlAsm::Control::EXPORT, @PerlAsm::Kernel::EXPORT,
    @PerlAsm::Leading::EXPORT, @PerlAsm::Memory::EXPORT,  @PerlAsm::Output::EXPORT,
    @PerlAsm::Scalar::EXPORT,  @PerlAsm::Target::EXPORT,  @PerlAsm::Transfer::EXPORT,
    @PerlAsm::Vector::EXPORT,
);

1;
