# Byte-sliced Camellia for modes::Wide where there are 32 registers: one batch, which stays in them.
package camellia::SlicedInRegisters;
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use camellia::SlicedEnds qw(
    enter_half leave_half join_halves cache_counter_rounds counter_rounds
);
use camellia::SlicedRounds qw(feistel_round fl_layer run_rounds);

sub _rounds_and_exit ( $keys, $pairs_done, @slices ) {
    my @halves = ( [ @slices[ 0 .. 7 ] ], [ @slices[ 8 .. 15 ] ] );
    my $round  = sub ( $half, $round_keys ) {
        $halves[ 1 - $half ] = [ feistel_round( $half, $round_keys, @halves[ $half, 1 - $half ] ) ];
    };
    my $fl = sub (@fl_keys) {
        $halves[$_] = [ fl_layer( $_, $fl_keys[$_], $halves[$_]->@* ) ] for 1, 0;
    };
    run_rounds( $keys, $pairs_done, [ \@halves ], $round, $fl );
    $halves[$_] = [ leave_half( $keys, $_, $halves[$_]->@* ) ] for 1, 0;
    return map { join_halves( $_, @halves ) } 0 .. 15;
}

sub _crypt_blocks ( $keys, @vectors ) {
    return _rounds_and_exit( $keys, scalar_constant(0),
        map { enter_half( $keys, $_, @vectors ) } 0, 1 );
}

sub _crypt_counters ( $keys, $cache, $count ) {
    my @halves;
    counter_rounds( $keys, at($cache), $count,
        sub ( $half, @slices ) { $halves[$half] = \@slices } );
    return _rounds_and_exit( $keys, scalar_constant(1), map { $_->@* } @halves );
}

sub _start_counter ( $keys, $state ) {
    return { keys => $keys, cache => cache_counter_rounds( $keys, at($state) ) };
}

sub _keystream ( $run, $, $count, $ ) {
    my @arguments = ( $run->{keys}, address_of( $run->{cache} ), to_vector($count) );
    return subroutine( 'camellia_sliced_counters', \&_crypt_counters, @arguments );
}

sub wide_arguments () {
    my $crypt
        = sub (@arguments) { subroutine( 'camellia_sliced_blocks', \&_crypt_blocks, @arguments ) };
    return (
        vectors         => 16,
        masked          => 1,
        encrypt         => $crypt,
        decrypt         => $crypt,
        keystream_setup => \&_start_counter,
        keystream       => \&_keystream,
    );
}

1;
