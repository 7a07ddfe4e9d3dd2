# What the kernel being written may use: its features and its vector width.
package PerlAsm::Target;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Features qw(feature_bit);
use PerlAsm::Recorder qw(current_function fail);

our @EXPORT    = qw(has width at_width vector_registers);
our @EXPORT_OK = qw(require_feature require_width);

sub has ($feature) {
    my $bit = feature_bit($feature);
    return ( current_function()->{features} & $bit ) == $bit;
}

# In bytes: the size of loads, constants and broadcasts.
sub width () { return current_function()->{width} }

sub vector_registers () { return has('avx512') ? 32 : 16 }

sub require_feature ( $feature, $what ) {
    fail("$what needs $feature, which the kernel does not declare") if !has($feature);
    return;
}

sub require_width ( $bytes, $what ) {
    return                                    if $bytes == 16;
    fail("$what cannot be $bytes bytes wide") if $bytes != 32 && $bytes != 64;
    require_feature( $bytes == 64 ? 'avx512' : 'avx2', "$what on $bytes bytes" );
    return;
}

sub at_width ( $bytes, $body ) {
    require_width( $bytes, 'a vector' );
    local current_function()->{width} = $bytes;
    return $body->();
}

1;
