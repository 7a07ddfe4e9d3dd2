# The latency and the ports of each form of instruction: llvm-mca's, but for corrections.txt.
package Model::Timings;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter       qw(import);
use File::Basename qw(dirname);
use File::Temp     ();
use List::Util     qw(any max sum0);

use Bench::Files qw(read_file write_file output_of);

our @EXPORT_OK = qw(@PORTS $MCA port_set timings_of);

our $MCA = $ENV{LLVM_MCA} // 'llvm-mca-22';

# Beside the real ones, Zen has one sequencer of microcode, and two buses for a third operand.
our @PORTS = (
    qw(p0 p1 p5 p6 p10 p11 bru microcode third0 third1),
    ( map { ( "alu$_", "fp$_" ) } 0 .. 5 ),
    ( map {"load$_"} 0 .. 3 ),
    qw(store0 store1)
);
my %PORT_BIT = map { $PORTS[$_] => 1 << $_ } keys @PORTS;

my $SEPARATOR = 'pause';

# How a line of llvm-mca's table begins: slots, latency, throughput, effects and bypass latency.
my $FIGURES = qr/[ ]+ (\d+) [ ]+ (\d+) [ ]+ [\d.]+ [ *U]+ \d+ [ ]+/x;

sub port_set (@names) {
    my $ports = 0;
    $ports |= $PORT_BIT{$_} // die "there is no port $_\n" for @names;
    return $ports;
}

# Our names for one of LLVM's units.
sub ports_of_unit ($unit) {
    return qw(fp4 fp5) if $unit =~ /FP45\z/;
    return lc $unit =~ s/.*Port0?(\d+)\z/p$1/r =~ s/.*((?:ALU|FP)\d)\z/$1/r =~ s/.*BRU1\z/bru/r;
}

# The set for each resource that consists of ports alone.
sub resources_in ($report) {
    my %ports;
    while ( $report =~ /^\[\d+\] +- (\w+):\d+(.*)/mg ) {
        my ( $name, $members ) = ( $1, $2 );
        my @names = map { ports_of_unit($_) } $members =~ /\w/ ? $members =~ /(\w+)/g : $name;
        $ports{$name} = port_set(@names) if !any { !$PORT_BIT{$_} } @names;
    }
    return \%ports;
}

# LLVM charges a turn to every group that contains its ports, which this takes off again.
sub turns_of ( $ports, $usage ) {
    my ( %cycles, @turns );
    while ( $usage =~ /(\w+)(?:\[(\d+)\])?/g ) {
        my $group = $ports->{$1} or next;
        $cycles{$group} = max( $cycles{$group} // 0, $2 // 1 );
    }
    for my $group ( map { 0 + $_ } sort { $a <=> $b } keys %cycles ) {
        push @turns, ($group) x max 0, $cycles{$group} - grep { ( $_ & ~$group ) == 0 } @turns;
    }
    return \@turns;
}

# A form that the model lacks is undefined.
sub llvm_timings ( $model, @forms ) {
    my ( $input, $log ) = map { File::Temp->new } 1 .. 2;
    my @command = (
        $MCA, "-mcpu=$model",
        qw(-mtriple=x86_64 -instruction-tables=full -resource-pressure=0),
        '-skip-unsupported-instructions=lack-sched', "$input"
    );

    write_file( "$input", join q{}, ".intel_syntax noprefix\n", map {"$_\n$SEPARATOR\n"} @forms );
    my $report = eval { output_of( 'sh', '-c', 'exec "$@" 2>"$0"', "$log", @command ) }
        // die read_file("$log"), $@;    ## no critic (RequireCarping)
    my $ports = resources_in($report);
    my ( @timings, $timing );

    for my $line ( split /\n/, $report ) {
        my ( $slots, $latency, $usage, $mnemonic )
            = $line =~ /\A $FIGURES (\S*) [ ]+ [A-Z]\w+ [ ]+ ([a-z]\w*)/x
            or next;
        push @timings, $timing if $mnemonic eq $SEPARATOR;
        $timing
            = $mnemonic eq $SEPARATOR
            ? undef
            : { slots => $slots, latency => $latency, turns => turns_of( $ports, $usage ) };
    }
    die "$MCA left out instructions\n" if @timings != @forms;
    return @timings;
}

sub parse_turns ($text) {
    my ( $ports, $count ) = split /[*]/, $text;
    return ( port_set( split /[|]/, $ports ) ) x ( $count // 1 );
}

sub corrections_for ($core) {
    my @corrections;
    for my $line ( split /\n/, read_file( dirname(__FILE__) . '/corrections.txt' ) ) {
        my ( $cores, $forms, $latency, @turns ) = split q{ }, $line =~ s/[#].*//r or next;
        next if $core->{name} !~ /\A(?:$cores)/;
        push @corrections,
            {
            forms   => qr/\A(?:$forms)/,
            latency => $latency,
            turns   => [ map { parse_turns($_) } @turns ]
            };
    }
    return @corrections;
}

sub correct ( $timing, $correction ) {
    my ( $latency, $is_least ) = $correction->{latency} =~ /\A(\d+)([+]?)\z/;

    $timing->{latency} = $is_least ? max( $latency, $timing->{latency} ) : $latency
        if defined $latency;
    if ( $correction->{turns}->@* ) {
        $timing->{turns} = $correction->{turns};
        $timing->{slots} = 1;
    }
    return;
}

# Those that move a half have no form of 256 bits.
sub halved ($form) {
    return $form =~ /\Av(?:extract|insert)/ ? $form : $form =~ s/zmm/ymm/gr;
}

# For each form, its `slots`, `latency` and `turns`, each of which is a set of ports.
sub timings_of ( $core, @forms ) {
    my @corrections = corrections_for($core);
    my ( $plain, @timings ) = llvm_timings(
        $core->{llvm},
        'por xmm1, xmm2',
        $core->{halves} ? map { halved($_) } @forms : @forms
    );

    for my $i ( keys @forms ) {

        # The C library's copies are those for the CPU that was traced, which this core may lack.
        my $timing = $timings[$i] //= {%$plain};
        my $name   = $forms[$i] =~ s/(?<=mm)\d+|(?<=\br)1\d\w?//gr =~ s/,? /:/gr;

        correct( $timing, $_ ) for grep { $name =~ $_->{forms} } @corrections;
        $timing->{turns} = [ ( $timing->{turns}->@* ) x $core->{halves} ]
            if $core->{halves} && halved( $forms[$i] ) ne $forms[$i];
    }
    return @timings;
}

1;
