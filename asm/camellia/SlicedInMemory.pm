# Byte-sliced Camellia for modes::Wide with the state in memory. Two batches that take turns are a
# sixth faster than one on Zen 3. This also suits 32 registers without VAES, where a load gives AES
# its lane without a shuffle.
package camellia::SlicedInMemory;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::Scheduler;
use bytewise::InMemory   qw(in_memory blocks_of half_of store_half each_batch);
use camellia::SlicedEnds qw(
    enter_half leave_half join_halves cache_counter_rounds counter_rounds
);
use camellia::SlicedRounds qw(feistel_round fl_layer run_rounds);

my $FOR_TABLES = 5;    # registers

sub _scheduled ( $step, @arguments ) {
    return scheduled( sub { $step->(@arguments) }, registers => vector_registers() - $FOR_TABLES );
}

sub _round ( $batch, $half, $round_keys ) {
    my @halves = map { [ half_of( $batch, $_ ) ] } $half, 1 - $half;
    return store_half( $batch, 1 - $half, feistel_round( $half, $round_keys, @halves ) );
}

sub _fl_layer ( $batch, @fl_keys ) {
    store_half( $batch, $_, fl_layer( $_, $fl_keys[$_], half_of( $batch, $_ ) ) ) for 1, 0;
    return;
}

sub _leave ( $batch, $keys ) {
    my @right_half = half_of( $batch, 1 );
    store_half( $batch, 1, leave_half( $keys, 1, @right_half ) );
    my @left_half = leave_half( $keys, 0, half_of( $batch, 0 ) );
    my @blocks    = blocks_of($batch);
    store( $blocks[$_], join_halves( $_, \@left_half, \@right_half ) ) for 0 .. 15;
    return;
}

sub _rounds_and_exit ( $keys, $start, $end, $pairs_done ) {
    my $for_all = sub ($step) {
        return sub (@arguments) {
            each_batch( $start, $end, sub ($batch) { _scheduled( $step, $batch, @arguments ) } );
        };
    };
    run_rounds( $keys, $pairs_done, [], $for_all->( \&_round ), $for_all->( \&_fl_layer ) );
    $for_all->( \&_leave )->($keys);
    return;
}

# With no other batch to cover the wait, a round takes the last one's results from the registers.
sub _lone_rounds_and_exit ( $keys, $start, $, $pairs_done ) {
    my $batch  = at($start);
    my @latest = map { load($_) } half_of( $batch, 0 );
    my $round  = sub ( $half, $round_keys ) {
        @latest = feistel_round( $half, $round_keys, \@latest, [ half_of( $batch, 1 - $half ) ] );
        store_half( $batch, 1 - $half, @latest );
    };
    my $fl = sub (@fl_keys) {
        _fl_layer( $batch, @fl_keys );
        @latest = map { load($_) } half_of( $batch, 0 );
    };
    run_rounds( $keys, $pairs_done, [ \@latest ], $round, $fl );
    return _leave( $batch, $keys );
}

sub _finish ( $batches, $are_counters, @span ) {
    my @rounds
        = $batches == 1
        ? ( camellia_sliced_lone_rounds => \&_lone_rounds_and_exit )
        : ( camellia_sliced_rounds => \&_rounds_and_exit );
    return subroutine( @rounds, @span, scalar_constant( $are_counters ? 1 : 0 ) );
}

sub wide_arguments () {
    return in_memory(
        name           => 'camellia',
        batches        => 2,
        enter_half     => \&enter_half,
        cache_counter  => \&cache_counter_rounds,
        enter_counters => \&counter_rounds,
        finish         => \&_finish,
    );
}

1;
