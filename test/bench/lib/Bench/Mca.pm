package Bench::Mca;

# Cycles according to llvm-mca. It knows nothing of caches, decoders or dependencies through memory.

use v5.36;

use Exporter   qw(import);
use File::Temp ();

use Bench::Files qw(write_file output_of);

our @EXPORT_OK = qw(mca_version mca_cycles mca_cycles_once mca_models mca_can_run);

my $MCA = $ENV{LLVM_MCA} // 'llvm-mca';

my %LACKS = (
    'znver3'         => qr/gfni|avx512|vbmi|ifma|sha512/,
    'znver4'         => qr/sha512/,
    'skylake'        => qr/gfni|avx512|vbmi|ifma|vaes|vpclmul|sha/,
    'icelake-server' => qr/sha512/,
);

# Filling the pipeline counts for little in a run of this many.
my $LEAST_INSTRUCTIONS = 6000;

# Older versions lack Zen 4, or give it Zen 3's model.
my $FIRST_WITH_ZEN4 = 17;

sub mca_models ($version) {
    my ($major) = $version =~ /^(\d+)/;
    return 'znver3', ( $major // 0 ) >= $FIRST_WITH_ZEN4 ? 'znver4' : (),
        qw(skylake icelake-server);
}

sub mca_can_run ( $model, @features ) {
    return !grep { $_ =~ $LACKS{$model} } @features;
}

# Undefined if it is not installed.
sub mca_version () {
    return if !grep {-x} $MCA, map {"$_/$MCA"} split /:/, $ENV{PATH};
    return output_of( $MCA, '--version' ) =~ /version (\S+)/ ? $1 : 'unknown';
}

# The tool charges 100 cycles for a call, and version 14 cannot parse a broadcast GFNI matrix.
sub respelled ($instruction) {
    return 'jmp elsewhere' if $instruction =~ /^(?:call|ret)/;
    return $instruction                    =~ /^vgf2p8/
        ? $instruction                     =~ s/qword ptr (\S+)[{]1to\d[}]/$1/r
        : $instruction;
}

sub cycles_for_each_pass ( $model, $passes, @instructions ) {
    my $input = File::Temp->new;
    write_file(
        "$input", join "\n",
        '.intel_syntax noprefix',
        ( map { respelled($_) } @instructions ), q{}
    );
    my $report = output_of( $MCA, '-mtriple=x86_64', "-mcpu=$model", "-iterations=$passes",
        '-instruction-info=0', '-resource-pressure=0', "$input" );
    my ($counted) = $report =~ /^Instructions:\s+(\d+)/m;
    die "$MCA left out instructions\n" if ( $counted // 0 ) != $passes * @instructions;
    my ($cycles) = $report =~ /^Total Cycles:\s+(\d+)/m or die "$MCA gave no cycles\n";
    return $cycles / $passes;
}

# For one pass of a loop.
sub mca_cycles ( $model, @instructions ) {
    my $passes = 1 + int( $LEAST_INSTRUCTIONS / @instructions );
    return cycles_for_each_pass( $model, $passes, @instructions );
}

# From an empty pipeline to the last instruction's retirement.
sub mca_cycles_once ( $model, @instructions ) {
    return cycles_for_each_pass( $model, 1, @instructions );
}

1;
