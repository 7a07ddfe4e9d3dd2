# Builds and runs generated kernels for the tests: natively, or under the emulator.
package Harness;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use File::Basename qw(dirname);
use File::Temp     qw(tempdir);
use List::Util     qw(all any);

use PerlAsm;
use PerlAsm::Output qw(take_assembly);

our @EXPORT_OK = qw(
    test_input can_run test_kernel run_generated assembles assembly_of refusal error_of
);

my $HERE     = dirname(__FILE__);
my $EMULATE  = "$HERE/../../test/emulator/emulate";
my %CPU_FLAG = (
    avx512 => 'avx512bw',
    vbmi   => 'avx512_vbmi2',
    ifma   => 'avx512ifma',
    aesni  => 'aes',
    pclmul => 'pclmulqdq'
);

# What driver.c passes as `in`.
sub test_input () {
    return pack 'C*', map { ( $_ * $_ * 40_503 + $_ * 7919 + 13 ) >> 7 & 0xff } 0 .. 4095;
}

sub _is_native (@features) {
    open my $file, '<', '/proc/cpuinfo' or croak "cannot read the CPU's flags: $!";
    my %flags = map { $_ => 1 } map {split} grep {/\Aflags/xms} <$file>;
    close $file or croak $!;
    return all { $flags{ $CPU_FLAG{$_} // $_ } } @features;
}

sub can_run (@features) {
    return _is_native(@features) || any { -x "$_/bochs" } split /:/xms, $ENV{PATH};
}

# $body takes $out and $in. %more overrides the other arguments of `kernel`.
sub test_kernel ( $features, $body, %more ) {
    return kernel(
        name          => 'subject',
        features      => $features,
        constant_time => 1,
        arguments     => 2,
        body          => $body,
        %more
    );
}

# Runs the kernels generated so far, each as kernel($out, $in, $workspace), and returns their outputs.
sub run_generated (@features) {
    my $folder  = tempdir( CLEANUP => 1 );
    my $program = "$folder/kernels";
    my $native  = _is_native(@features);

    open my $source, '>', "$program.s" or croak $!;
    print {$source} take_assembly() or croak $!;
    close $source                   or croak $!;
    system( 'cc', $native ? () : '-static', '-o', $program, "$HERE/driver.c", "$program.s" ) == 0
        or croak 'the generated code does not assemble';

    open my $output, q{-|}, $native ? () : $EMULATE, $program or croak $!;
    my @outputs = map { pack 'H*', s/\s+//grxms } <$output>;
    close $output or croak "the generated code failed with status $?";
    return @outputs;
}

sub assembles ($assembly) {
    my $folder = tempdir( CLEANUP => 1 );
    open my $assembler, q{|-}, qw(as -o), "$folder/kernels.o" or croak "cannot run as: $!";
    print {$assembler} $assembly or croak $!;
    return close $assembler;
}

sub assembly_of (@arguments) {
    test_kernel(@arguments);
    return take_assembly();
}

sub refusal ($call) {
    return eval { $call->(); 1 } ? 'no error' : $@;
}

sub error_of (@arguments) {
    return refusal( sub { assembly_of(@arguments) } );
}

1;
