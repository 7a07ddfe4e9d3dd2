# `./run tune --model`: traces the rows once, and writes them into the profile of each core.
package Model::Update;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(any first uniq);

use Model::Cores      qw(@CORE_NAMES core_named can_run);
use Model::Rows       qw(witnesses narrow_key modelled_row errors_against);
use Model::Simulation qw(simulate);
use Model::Tracer     qw(list_rows trace);
use Profile           qw(key_of new_profile read_profiles set_row delete_rows write_profile);

our @EXPORT_OK = qw(model_profiles);

# It has the most instructions of any core that the generic profile's measurements are from.
my $GENERIC_CORE = 'zen4';

sub cores_named ($list) {
    return
        map { core_named($_) // die qq("$_" is not `all`, nor one of: @CORE_NAMES\n) }
        uniq map { $_ eq 'all' ? @CORE_NAMES : $_ } lc($list) =~ /([^\s,]+)/g;
}

# As in the benchmark, a pattern is part of a name, or a shell's for all of it.
sub matches ( $name, $pattern ) {
    my $whole = quotemeta( lc $pattern ) =~ s/\\[*]/.*/gr =~ s/\\[?]/./gr;
    return index( $name, lc $pattern ) >= 0 || $name =~ /\A$whole\z/;
}

sub trace_rows ( $build, $cores, $patterns, @needed ) {
    my @rows = grep {
        my $row = $_;
        ( !@$patterns || any { matches( $row->{kernel}, $_ ) } @$patterns )
            && any { can_run( $_, $row->{needs}->@* ) }
            @$cores
    } @needed or die "no kernel's name matches, of those that such a core can run\n";

    my %wanted = map { ( key_of($_) => 1, narrow_key($_) => 1 ) } @rows;
    @rows = grep { $wanted{ key_of($_) } } @needed;
    say 'Tracing ', scalar @rows, ' rows.';
    my @traces = trace( $build, 'rows', map { $_->{label} } @rows );
    say "$_->{kernel} $_->{work} is too long to trace, and comes from the generic profile."
        for grep { !$_->{call}->@* } @traces;
    return grep { $_->{call}->@* } @traces;
}

# A row from a real CPU stays. A modelled one goes with its kernel.
sub update ( $profile, $core, $survey, @traces ) {
    my $rows = $profile->{rows};
    my @gone = grep { !$survey->{needed}{$_} && $rows->{$_}{source} eq 'modelled' } keys %$rows;
    my @open = grep {
        can_run( $core, $_->{needs}->@* )
            && ( $rows->{ key_of($_) } // { source => 'modelled' } )->{source} eq 'modelled'
    } @traces;

    return if !@open && !@gone;
    delete_rows( $profile, @gone );
    set_row( $profile,
        modelled_row( $_, $core->{name}, $survey->{traces}, $survey->{witnesses}->@* ) )
        for @open;
    write_profile($profile);
    say "$profile->{path}: rows modelled: ", scalar @open;
    return;
}

sub report_errors ( $name, $traces, @witnesses ) {
    my @errors = sort { $a <=> $b }
        map { 100 * abs $_ - 1 }
        values errors_against( $traces, grep { $_->{core} eq $name } @witnesses )->%*;

    printf
        "On %d rows from a real %s, the model's median error is %.0f%%; its 90th percentile, %.0f%%.\n",
        scalar @errors, $name, @errors[ $#errors / 2, 0.9 * $#errors ]
        if @errors;
    return;
}

sub model_profiles ( $build, $folder, $list, @patterns ) {
    my @cores = cores_named($list) or die "--model needs a name\n";
    my ( $generic, @others ) = read_profiles($folder);
    my @witnesses = witnesses( $generic, @others );
    my @real      = uniq sort map { $_->{core} } @witnesses;
    my @needed    = list_rows($build);
    my @traces    = trace_rows( $build, \@cores, \@patterns, @needed );
    my %survey    = (
        needed    => { map { key_of($_) => 1 } @needed },
        traces    => { map { key_of($_) => $_ } @traces },
        witnesses => \@witnesses
    );

    simulate( $build, [ cores_named( join q{,}, $list, $GENERIC_CORE, @real ) ], @traces );
    for my $core (@cores) {
        my $profile = first { $_->{name} eq $core->{name} } @others;
        update( $profile // new_profile( $folder, $core->{name} ), $core, \%survey, @traces );
    }
    update( $generic, core_named($GENERIC_CORE), \%survey, @traces );
    report_errors( $_, \@traces, @witnesses ) for @real;
    return;
}

1;
