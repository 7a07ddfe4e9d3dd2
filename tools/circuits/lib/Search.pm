package Search;

# Runs the search programs on one S-box in one form.

use v5.32;
use warnings;
use experimental 'signatures';

use Carp       qw(croak);
use IPC::Open2 qw(open2);
use List::Util qw(max reduce);
use Netlist;
use Reciprocals;

my %FORM_NUMBERS = ( binary => 0, ternary => 1, fused => 2 );

# These XOR each S-box output into another value.
my %XORS_OUTPUTS = map { $_ => 1 } qw(des kasumi misty1);

# Serpent's rounds are bound by latency. In cycles, its linear transformation delivers each input
# this late, and wants each output this much sooner than the others.
my %SERPENT_TIMING = (
    forward => { arrivals => [ 3, 0, 4, 1 ], leads => [ 1, 0,   1, 0 ] },
    inverse => { arrivals => [ 0, 0, 0, 1 ], leads => [ 0, 0.5, 0, 0 ] },
);

# Takes programs (their folder), cipher, name, form and table.
sub new ( $class, %settings ) {
    my $self = bless {%settings}, $class;
    $self->{input_count}  = length sprintf '%b', $self->{table}->$#*;
    $self->{output_count} = length sprintf '%b', max $self->{table}->@*;
    $self->{form} = 'fused' if $self->{form} eq 'ternary' && $XORS_OUTPUTS{ $self->{cipher} };
    my $timing
        = { arrivals => [ (0) x $self->{input_count} ], leads => [ (0) x $self->{output_count} ] };
    $timing = $SERPENT_TIMING{ $self->{name} =~ /inverse/ ? 'inverse' : 'forward' }
        if $self->{cipher} eq 'serpent';
    $self->@{ keys %$timing } = values %$timing;
    return $self;
}

sub run ( $self, $method, $seed, $start, @settings ) {
    my $program = "$self->{programs}/$method-" . max 64, scalar $self->{table}->@*;
    croak "$program is missing; build the target circuit-search" if !-x $program;
    my @gates = $start ? $start->gates : ();
    my $pid   = open2( my $answer, my $question, $program );
    say {$question} join q{ }, $seed, $FORM_NUMBERS{ $self->{form} },
        $self->@{qw(input_count output_count)}, $self->{table}->@*,
        scalar @gates, ( map {@$_} @gates ), ( $start ? $start->outputs : () ), @settings;
    close $question or croak "cannot write to $program: $!";
    my @lines = map { [split] } <$answer>;
    waitpid $pid, 0;
    croak "$program failed" if $?;
    my $outputs = pop @lines;
    return Netlist->new( $self->{input_count}, \@lines, $outputs );
}

# Each stage takes a seed, the PerlAsm::Circuit so far if any, and its own numbers.
sub anneal ( $self, $seed, $, @settings ) {
    croak 'anneal needs six inputs' if $self->{input_count} != 6;
    return $self->run( 'approximate', $seed, undef, @settings )->normalised;
}

sub walk ( $self, $seed, $start, @settings ) {
    my $netlist = $start && Netlist->from_circuit($start)->normalised;
    return $self->run( 'exact', $seed, $netlist, @settings, 0, $self->timing(0) );
}

sub tidy ( $self, $seed, $start, $level_cost, $steps ) {
    croak 'tidy needs a stage before it' if !$start;
    my $netlist = Netlist->from_circuit($start)->normalised;
    return $self->run( 'exact', $seed, $netlist, 1, 0, 0, $steps, $self->timing($level_cost) );
}

sub timing ( $self, $level_cost ) {
    return map { int $_ * $level_cost } 1, $self->{arrivals}->@*, $self->{leads}->@*;
}

sub tower ( $self, $seed, $, $tries ) {
    my $tower = Reciprocals::tower( $self->@{qw(cipher name table)} )
        or croak "$self->{cipher} $self->{name} is not a reciprocal in GF(256)";
    croak 'tower needs at least one try' if !$tries;
    srand $seed;
    return reduce { $b->gates < $a->gates ? $b : $a } map { $tower->random_netlist } 1 .. $tries;
}

# The netlist as the body of a circuit file. It gives 0 for input 0, which the S-box may not; only a
# ternary gate can make up for that at no cost.
sub text ( $self, $netlist ) {
    my $complemented = $self->{table}[0];
    return $netlist->text($complemented) if $self->{form} ne 'ternary';
    return $netlist->with_outputs_complemented($complemented)->text(0);
}

sub latency ( $self, $circuit ) {
    my @times = $self->{arrivals}->@*;
    push @times, 1 + max @times[ $_->{operands}->@* ] for $circuit->gates;
    my @outputs = $circuit->outputs;
    return max map { $times[ $outputs[$_] ] + $self->{leads}[$_] } keys @outputs;
}

# What a circuit is judged by, most important first; less is better.
sub costs ( $self, $circuit ) {
    my $size = $self->{form} eq 'fused' ? $circuit->size_with_xors : $circuit->size;
    my ( $live, $latency ) = ( $circuit->live_values, $self->latency($circuit) );
    if ( $self->{cipher} eq 'serpent' ) {
        return $size + 2 * $latency, $latency, $live if $self->{form} eq 'binary';
        return $size, $latency, $live;
    }

    # Bitsliced AES has one S-box in flight, so its depth shows in the time taken.
    return $size + 1.5 * $latency + $live / 2
        if $self->{cipher} eq 'aes' && $self->{form} eq 'binary';
    my $registers = $self->{form} eq 'binary' ? 16 : 32;
    my $spills    = max 0, $live - ( $registers - 2 );
    return $size + $spills / 2, $live + $latency;
}

1;
