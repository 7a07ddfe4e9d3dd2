# Runs traces through test/bench/bounds/simulate, whose pipeline.h has the structures packed here.
package Model::Simulation;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use File::Temp ();
use List::Util qw(max min reduce);

use Bench::Files   qw(output_of);
use Model::Cores   qw(can_run);
use Model::Decoder qw(decode);
use Model::Program qw(calls_of disassemble);
use Model::Timings qw(@PORTS port_set timings_of);
use Model::Tracer  qw(tracer_of);

our @EXPORT_OK = qw(simulate simulate_program steady_state);

my $MAX_TURNS   = 14;
my %ACCESS_KIND = ( scalar => 0, vector => 1, wide => 2 );

# A port that is busy for the first share of the cycles sets the pace; for the second, it alone does.
my ( $LIMITING_SHARE, $SATURATED_SHARE ) = ( 0.8, 0.95 );

# Unless a port is saturated, real cores take this much longer, in stalls that are not simulated.
my $STALLS = 1.08;

sub list_of ( $count, $packed ) { return pack( 'L', $count ) . $packed }

sub pack_stage ( $latency = 0, @turns ) {
    return pack "L L L$MAX_TURNS", $latency, min( $MAX_TURNS, scalar @turns ), @turns,
        (0) x $MAX_TURNS;
}

sub pack_access ( $port, $rates, $latencies, $kind ) {
    return pack_stage() if !$kind;

    my $rate  = $rates->[ $ACCESS_KIND{$kind} ];
    my $ports = port_set( map {"$port$_"} 0 .. max( 1, $rate ) - 1 );
    return pack_stage( $latencies->[ $kind ne 'scalar' ], ($ports) x max 1, 1 / $rate );
}

sub pack_forms ( $core, @forms ) {
    my %timing = map { $_->{form} => undef } grep { $_->{form} ne q{} } @forms;
    my $packed = q{};

    @timing{ sort keys %timing } = timings_of( $core, sort keys %timing );
    for my $form (@forms) {
        my $timing = $timing{ $form->{form} } // { slots => 1, latency => 0, turns => [] };
        $packed
            .= pack( 'L', $form->{fuses} ? 0 : max 1, $timing->{slots} )
            . pack_access( 'load', $core->@{qw(loads load_latency)}, $form->{load} )
            . pack_stage( $timing->{latency}, $timing->{turns}->@* )
            . pack_access( 'store', $core->@{qw(stores forwarding)}, $form->{store} );
    }
    return list_of( scalar @forms, $packed );
}

# Returns the packed instructions and sites, and then an example of each form.
sub pack_program ($program) {
    my ( @forms, %form_number, %address_number );
    my $packed = q{};

    for my $each ( map { decode($_) } $program->{texts}->@* ) {
        my $form = join q{;}, map { $_ // q{} } $each->@{qw(form load store fuses)};
        $packed .= pack 'Q3 L2', $each->@{qw(reads writes address_reads)},
            $address_number{ $each->{address} // q{} } //= 1 + keys %address_number,
            $form_number{$form} //= push( @forms, $each ) - 1;
    }
    return list_of( scalar $program->{texts}->@*, $packed )
        . list_of( $program->{sites}->@* / 2, pack 'L*', $program->{sites}->@* ), @forms;
}

sub run_calls ( $build, $core, $packed, @calls ) {
    my $job  = File::Temp->new;
    my @size = $core->@{qw(width op_cache decoders fetch_bytes window in_flight)};

    print {$job} list_of( 1, pack 'L*', @size ), $packed,
        map { list_of( @$_ / 2, pack 'L*', @$_ ) } map { $_->{site_runs} } @calls;
    close $job or die "cannot write $job: $!\n";

    my @lines = split /\n/, output_of( "$build/test/bench/bounds/simulate", "$job" );
    die "the simulator left out calls\n" if @lines != @calls;
    for my $call (@calls) {
        my ( $cycles, @busy ) = split q{ }, shift @lines;
        $call->{cycles}{ $core->{name} } = $cycles;
        $call->{busy}{ $core->{name} }->@{ 'front-end', @PORTS } = @busy;
    }
    return;
}

# Each call gains `cycles` and `busy`, by the name of each core that can run it.
sub simulate_program ( $build, $cores, $program, @traces ) {
    my ( $packed, @forms ) = pack_program($program);

    for my $core (@$cores) {
        my @calls = calls_of( grep { can_run( $core, $_->{needs}->@* ) } @traces ) or next;
        run_calls( $build, $core, pack_forms( $core, @forms ) . $packed, @calls );
    }
    return $program;
}

# The same for traces as they come from the tracer. Returns their program.
sub simulate ( $build, $cores, @traces ) {
    return simulate_program( $build, $cores, disassemble( tracer_of($build), @traces ), @traces );
}

# The cycles for each unit that the longest call adds to the one before, and what limits them.
sub steady_state ( $trace, $name ) {
    my ( $shorter, $longer ) = $trace->{call}->@[ -2, -1 ];
    my $cycles = max 1, $longer->{cycles}{$name} - $shorter->{cycles}{$name};
    my %busy   = map { $_ => $longer->{busy}{$name}{$_} - $shorter->{busy}{$name}{$_} } 'front-end',
        @PORTS;
    my $busiest = reduce { $busy{$b} > $busy{$a} ? $b : $a } @PORTS, 'front-end';

    my $share = $busy{$busiest} / $cycles;

    $cycles *= $STALLS if $share < $SATURATED_SHARE || $busiest eq 'front-end';
    return $cycles / ( $longer->{units} - $shorter->{units} ),
        $share >= $LIMITING_SHARE ? $busiest : 'latency';
}

1;
