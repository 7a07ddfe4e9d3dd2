# Byte slices for modes::Wide where there are 16 registers, too few for a batch.
#
# The state lives in the frame anyway, so two batches can take turns, a round each: one's S-boxes
# then run while the other's results are on their way.
package bytewise::InMemory;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm;
use PerlAsm::Recorder qw(is_memory);

our @EXPORT_OK = qw(in_memory room_bytes blocks_of half_of store_half each_batch);

# A batch's room is 16 vectors of blocks, and then 16 slices.
sub room_bytes () { return 32 * width() }

sub _vectors ( $batch, @numbers ) {
    return map { $batch->plus( $_ * width() )->aligned } @numbers;
}

sub blocks_of ($batch) { return _vectors( $batch, 0 .. 15 ) }

sub half_of ( $batch, $half ) {
    return _vectors( $batch, map { 16 + 8 * $half + $_ } 0 .. 7 );
}

sub store_half ( $batch, $half, @slices ) {
    my @homes = half_of( $batch, $half );
    store( $homes[$_], $slices[$_] ) for reverse 0 .. 7;
    return;
}

sub each_batch ( $start, $end, $body, @carried ) {
    my $batch = $start;
    return do_while( [ \$batch, @carried ],
        sub { $body->( at($batch) ); $batch += room_bytes(); return $batch != $end } );
}

sub _place ( $run, $i ) {
    return ( blocks_of( $run->{room}->plus( int( $i / 16 ) * room_bytes() ) ) )[ $i % 16 ];
}

sub _stage ( $run, $i, $vector ) {
    store( _place( $run, $i ), load($vector) );
    return _place( $run, $i );
}

# The first arguments of each subroutine.
sub _span ( $run, $vectors ) {
    return $run->{keys}, map { address_of( $run->{room}->plus($_) ) } 0,
        $vectors / 16 * room_bytes();
}

sub _finish ( $run, $vectors, $are_counters ) {
    $run->{finish}->( $vectors / 16, $are_counters, _span( $run, $vectors ) );
    return map { _place( $run, $_ ) } 0 .. $vectors - 1;
}

sub _crypt ( $run, @staged ) {
    croak 'the mode has not staged its inputs' if grep { !is_memory($_) || !$_->{stack} } @staged;
    my $slice_blocks = sub ( $keys, $start, $end ) {
        my $enter = sub ($batch) {
            store_half( $batch, $_, $run->{enter_half}->( $keys, $_, blocks_of($batch) ) ) for 0, 1;
        };
        each_batch( $start, $end, $enter );
        return;
    };
    subroutine( "$run->{name}_slice_blocks", $slice_blocks, _span( $run, 0 + @staged ) );
    return _finish( $run, 0 + @staged, 0 );
}

sub _start_counter ( $run, $state ) {
    return { $run->%*, cache => $run->{cache_counter}->( $run->{keys}, at($state) ) };
}

sub _keystream ( $run, $, $first_count, $vectors ) {
    my $slice_counters = sub ( $keys, $start, $end, $cache, $count ) {
        my $enter = sub ($batch) {
            my $take = sub (@half) { store_half( $batch, @half ) };
            $run->{enter_counters}->( $keys, at($cache), $count, $take );
            $count = paddd( $count, constant( pack 'V', width() ) );
        };
        each_batch( $start, $end, $enter, \$count );
        return;
    };
    subroutine(
        "$run->{name}_slice_counters", $slice_counters,
        _span( $run, $vectors ),
        address_of( $run->{cache} ),
        to_vector($first_count)
    );
    return _finish( $run, $vectors, 1 );
}

# The arguments for wide_kernel. A cipher gives:
#   name            for its subroutines
#   batches         how many take turns: 1 or 2
#   setup           optional: sub ($keys), whose result is the $keys below
#   enter_half      sub ($keys, $half, @blocks) returns eight of their slices
#   cache_counter   sub ($keys, $block) returns scratch, with what a call's counters have in common
#   enter_counters  sub ($keys, $cache, $count, $take) hands $take each half's number and slices
#   finish          sub ($batches, $are_counters, $keys, $start, $end) makes blocks of their slices
sub in_memory (%cipher) {
    my $start = sub ($keys) {
        $keys = $cipher{setup}->($keys) if $cipher{setup};
        return { %cipher, keys => $keys, room => scratch( $cipher{batches} * room_bytes() ) };
    };
    return (
        vectors => 16 * $cipher{batches},
        $cipher{batches} > 1 ? ( tail => [16], padded => 1 ) : (),
        tweaks_in_place => 1,
        setup           => $start,
        stage           => \&_stage,
        encrypt         => \&_crypt,
        decrypt         => \&_crypt,
        keystream_setup => \&_start_counter,
        keystream       => \&_keystream,
    );
}

1;
