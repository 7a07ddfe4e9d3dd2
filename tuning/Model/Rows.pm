# The rows of profiles for cores that are not at hand. docs/tuning.md has the method.
package Model::Rows;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(first max);

use Model::Cores      qw(core_named can_run);
use Model::Simulation qw(steady_state);
use Profile           qw(key_of profile_for);

our @EXPORT_OK = qw(witnesses narrow_key modelled_row errors_against);

my $SHORT_PASS_SHARE = 0.6;    # as in test/bench/costs/row.c

# Rows are ranked against each other, so one core scales them all. Other cores only check the model.
my $SCALING_CORE = 'zen3';

# The rows that come from a real CPU whose core can be modelled, with the name of that `core`.
sub witnesses (@profiles) {
    my @witnesses;

    # The generic profile's measured rows are old copies of another's.
    for my $profile (@profiles) {
        my $sources = $profile->{name} eq 'generic' ? qr/derived/ : qr/derived|measured/;
        for my $row ( grep { $_->{source} =~ $sources } values $profile->{rows}->%* ) {
            my ( $vendor, $family, $model ) = $row->{cpu} =~ /\A(\w+)-(\d+)-(\d+)\z/ or next;
            my $owner = profile_for(
                { vendor => $vendor, family => $family, from => $model, to => $model }, @profiles );
            push @witnesses, { %$row, core => $owner->{name} }
                if $owner && core_named( $owner->{name} );
        }
    }
    return @witnesses;
}

# In cycles: the shortest call, each block of a long one, and the dearer preparation.
sub simulated ( $trace, $name ) {
    my %cost = ( few => $trace->{call}[0]{cycles}{$name} );

    @cost{qw(block limit)} = $trace->{work} eq 'key' ? $cost{few} : steady_state( $trace, $name );
    $cost{preparation}     = max 0, map { $_->{cycles}{$name} } $trace->{preparation}->@*;
    return \%cost;
}

sub blocks_in_a_pass ( $trace, $name ) {
    my $tail  = $trace->{tail} // return 1;
    my $batch = first { $_->{units} == $trace->{batch} } $trace->{call}->@*;
    my $share = $trace->{call}[0]{cycles}{$name} / $batch->{cycles}{$name};

    return $tail eq 'padded'
        || ( $tail eq 'masked' && $share > $SHORT_PASS_SHARE ) ? $trace->{batch} : 1;
}

# What the simulation gets wrong on the measured CPU, it is taken to get wrong on this one too.
sub scaled_to ( $witness, $trace, $cost ) {
    my ( $fixed, $per_pass, $preparation ) = $witness->{cycles}->@*;
    my $there    = simulated( $trace, $witness->{core} );
    my %measured = (
        few         => $fixed + $per_pass,
        block       => $per_pass / $witness->{blocks},
        preparation => $preparation
    );

    return {
        %$cost,
        map { $_ => $measured{$_} * ( $cost->{$_} || 1 ) / ( $there->{$_} || 1 ) } keys %measured
    };
}

# The key of the same technique's row on AVX2, if this one is on AVX-512.
sub narrow_key ($row) {
    return key_of($row) =~ s/-(?:avx512(?:vl)?|vbmi)\b/-avx2/r;
}

sub measurement_of ( $trace, @witnesses ) {
    return first { $_->{core} eq $SCALING_CORE && key_of($_) eq key_of($trace) }
        can_run( core_named($SCALING_CORE), $trace->{needs}->@* ) ? @witnesses : ();
}

# The two forms of a technique are ranked against each other, so they must share its error.
sub narrow_scale ( $trace, $traces, @witnesses ) {
    my $narrow  = $traces->{ narrow_key($trace) }                  // return 1;
    my $witness = measurement_of( $narrow, @witnesses ) // return 1;

    return
          $witness->{cycles}[1]
        / $witness->{blocks}
        / simulated( $narrow, $witness->{core} )->{block};
}

sub figure ($cycles) {
    return sprintf '%.*f', ( $cycles < 100 ) + ( $cycles < 10 ), $cycles;
}

# The text of a row for one core. $traces has them all by key.
sub modelled_row ( $trace, $name, $traces, @witnesses ) {
    my $witness = measurement_of( $trace, @witnesses );
    my $cost    = simulated( $trace, $name );
    my $blocks  = $witness ? $witness->{blocks} : blocks_in_a_pass( $trace, $name );

    if ($witness) { $cost = scaled_to( $witness, $trace, $cost ) }
    else          { $_ *= narrow_scale( $trace, $traces, @witnesses ) for $cost->@{qw(few block)} }
    return join "\t", $trace->@{qw(kernel work)}, $blocks,
        sprintf( '%.0f', max 0, $cost->{few} - $blocks * $cost->{block} ),
        figure( max 0.01, $blocks * $cost->{block} ), sprintf( '%.0f', $cost->{preparation} ),
        'modelled', $name, $cost->{limit} ? "# $cost->{limit}" : ();
}

# How far the simulation alone is from each witness on a long run, as a ratio, by key.
sub errors_against ( $traces, @witnesses ) {
    my %traces = map { key_of($_) => $_ } @$traces;
    my %ratios;

    for my $witness (@witnesses) {
        my $trace = $traces{ key_of($witness) } or next;

        # A row may be derived from a kernel that shares its code.
        next if !can_run( core_named( $witness->{core} ), $trace->{needs}->@* );
        $ratios{ key_of($witness) }
            = simulated( $trace, $witness->{core} )->{block}
            * $witness->{blocks}
            / $witness->{cycles}[1];
    }
    return \%ratios;
}

1;
