# Runs test/bench/bounds/trace, under the emulator for kernels that this CPU lacks.
package Model::Tracer;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter       qw(import);
use File::Basename qw(dirname);

use Bench::Files qw(output_of);

our @EXPORT_OK = qw(tracer_of list_rows trace);

my $EMULATE = dirname(__FILE__) . '/../../test/emulator/emulate';

sub tracer_of ($build) {
    my $tracer = "$build/test/bench/bounds/trace";
    die "$build has no modeller, which needs assembly and a static libcrypto\n" if !-x $tracer;
    return $tracer;
}

sub parse_call ( $units, @runs ) {
    return {
        units => $units,
        runs  => [
            map {
                [ map {hex} split /-/ ]
            } @runs
        ]
    };
}

sub parse_heading ( $status, $label, $needs = q{} ) {
    my ( $kernel, @rest ) = split /:/, $label;
    return {
        status      => $status,
        label       => $label,
        kernel      => $kernel,
        needs       => [ split /,/, $needs ],
        call        => [],
        preparation => [],
        @rest == 1 ? ( work => $rest[0] ) : ( subject => $rest[0], operation => $rest[1] ),
    };
}

sub run_tracer (@command) {
    my @traces;
    for my $line ( split /\n/, output_of(@command) ) {
        my ( $title, @fields ) = split q{ }, $line;
        if ( $title =~ /\A(?:trace|lacking|needed)\z/ ) {
            push @traces, parse_heading( $title, @fields );
        }
        elsif ( ref $traces[-1]{$title} ) { push $traces[-1]{$title}->@*, parse_call(@fields) }
        else                              { $traces[-1]{$title} = $fields[0] }
    }
    return @traces;
}

# The kernel, work, label and needs of every row that a whole profile has.
sub list_rows ($build) {
    return run_tracer( tracer_of($build), 'rows' );
}

# Takes the tracer's arguments. A trace has a list of each `call`, from the shortest to the longest,
# and of each `preparation`. Those have their `units`, and `runs` of offsets in the tracer's file.
sub trace ( $build, $mode, @patterns ) {
    my @traces  = run_tracer( tracer_of($build), $mode, @patterns );
    my @native  = map { +{ %$_, native => 1 } } grep { $_->{status} eq 'trace' } @traces;
    my @lacking = map { $_->{label} } grep { $_->{status} eq 'lacking' } @traces or return @native;

    # No branch of theirs depends on the answers, and a patch would be traced too.
    local $ENV{EMULATE_UNPATCHED} = 1;
    my @emulated = run_tracer( $EMULATE, tracer_of($build), $mode, @lacking );
    warn "# skipped, since the emulator lacks it too: $_->{label}\n"
        for grep { $_->{status} eq 'lacking' } @emulated;
    return @native, grep { $_->{status} eq 'trace' } @emulated;
}

1;
