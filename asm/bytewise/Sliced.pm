# The parallel modes around a cipher's rounds on byte slices: kernel_fn, constant-time. A batch has
# as many blocks as a vector has bytes; without AVX-512 the count is a multiple of that. The keys
# decide the direction. A cipher is a hash:
#   name, primitive
#   form           sub (@features) names the form of the key, which starts with its rows
#   key_rows       sub ($keys) counts them, and `most_key_rows` is the limit
#   basis          sub () gives the linear map of each byte under which the rounds hold the state
#   rounds         sub ($keys, @batches) rewrites arrays of 16 slices, under bytewise::KeySlices
package bytewise::Sliced;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::ByteSlice  qw(half_to_slices half_from_slices slice_order counter_slices);
use PerlAsm::GF2        qw(inverse_map);
use bytewise::InMemory  qw(in_memory room_bytes blocks_of half_of);
use bytewise::KeySlices qw(spread_keys spread_row spread_slice);
use bytewise::Maps      qw(apply_map);
use modes::Kernels      qw(parallel_operations);
use modes::Wide         qw(wide_kernel);

our @EXPORT_OK = qw(sliced_kernels enter_half leave_slices);

sub enter_half ( $cipher, $half, @blocks ) {
    my $basis = $cipher->{basis}->();
    return map { apply_map( $basis, $_ ) } half_to_slices( $half, @blocks );
}

# Hands $take each vector of blocks, with its number.
sub leave_slices ( $cipher, $take, @slices ) {
    my $unbasis = inverse_map( $cipher->{basis}->() );
    my @halves;
    push @halves, [ half_from_slices( map { apply_map( $unbasis, $_ ) } splice @slices, 0, 8 ) ]
        while @slices;
    for my $i ( 0 .. 15 ) {
        my $join = $i % 2 ? \&punpckhqdq : \&punpcklqdq;
        $take->( $i, $join->( map { $_->[ $i / 2 ] } @halves ) );
    }
    return;
}

sub _cache_counter ( $cipher, $block ) {
    return spread_row( scratch(64), apply_map( $cipher->{basis}->(), broadcast( $block, 16 ) ) );
}

sub _enter_counters ( $cipher, $cache, $count, $take ) {
    my $basis = $cipher->{basis}->();
    my $fixed = sub (@bytes) {
        map { load( spread_slice( $cache, $_ ) ) } @bytes;
    };
    $take->( 0, $fixed->( 0 .. 7 ) );
    my @counts = map { apply_map( $basis, $_ ) } counter_slices( $count, slice_order(16) );
    return $take->( 1, $fixed->( 8 .. 11 ), @counts );
}

sub _spread ( $cipher, $keys ) {
    return spread_keys( $keys, $cipher->{key_rows}->($keys), $cipher->{most_key_rows} );
}

sub _finish_in_memory ( $cipher, $count, $keys, $start ) {
    my @rooms   = map { at( $start, $_ * room_bytes() ) } 0 .. $count - 1;
    my @batches = map { [ half_of( $_, 0 ), half_of( $_, 1 ) ] } @rooms;
    $cipher->{rounds}->( bytewise::KeySlices->shared($keys), @batches );
    for my $room (@rooms) {
        my @blocks = blocks_of($room);
        my $keep   = sub ( $i, $vector ) { store( $blocks[$i], $vector ) };
        leave_slices( $cipher, $keep, shift(@batches)->@* );
    }
    return;
}

sub _in_memory ( $cipher, $batches ) {
    my $finish = sub ( $count, $, $keys, $start, $ ) {
        subroutine(
            "$cipher->{name}_sliced_rounds$count",
            sub (@own) { _finish_in_memory( $cipher, $count, @own ) },
            $keys, $start
        );
    };
    return in_memory(
        $cipher->%{name},
        batches        => $batches,
        setup          => sub ($keys) { _spread( $cipher, $keys ) },
        enter_half     => sub ( $, @how ) { enter_half( $cipher, @how ) },
        cache_counter  => sub ( $, $block ) { _cache_counter( $cipher, $block ) },
        enter_counters => sub ( $, @how ) { _enter_counters( $cipher, @how ) },
        finish         => $finish,
    );
}

sub _in_registers ($cipher) {
    my $rounds = sub ( $keys, @slices ) {
        my @blocks;
        $cipher->{rounds}->( bytewise::KeySlices->shared($keys), \@slices );
        leave_slices( $cipher, sub ( $, $vector ) { push @blocks, $vector }, @slices );
        return @blocks;
    };
    my $enter = sub (@blocks) {
        map { enter_half( $cipher, $_, @blocks ) } 0, 1;
    };
    my $finish = sub (@values) { subroutine( "$cipher->{name}_sliced_rounds", $rounds, @values ) };
    my $crypt  = sub ( $keys, @blocks ) {
        $finish->( $keys, subroutine( "$cipher->{name}_slice_blocks", $enter, @blocks ) );
    };
    my $keystream = sub ( $run, $, $count, $ ) {
        my @slices;
        _enter_counters( $cipher, $run->{cache}, $count, sub ( $, @half ) { push @slices, @half } );
        return $finish->( $run->{keys}, @slices );
    };
    return (
        vectors         => 16,
        masked          => 1,
        setup           => sub ($keys) { _spread( $cipher, $keys ) },
        encrypt         => $crypt,
        decrypt         => $crypt,
        keystream       => $keystream,
        keystream_setup => sub ( $keys, $state ) {
            +{ keys => $keys, cache => _cache_counter( $cipher, at($state) ) };
        },
    );
}

# A target says how many `batches` take turns in memory, or else keeps one in 32 registers.
sub sliced_kernels ( $cipher, @targets ) {
    for my $target (@targets) {
        my @features = $target->{features}->@*;
        wide_kernel(
            $target->%*,
            $cipher->%{primitive},
            form                  => $cipher->{form}->(@features),
            operations            => [ parallel_operations() ],
            keys_decide_direction => 1,
            constant_time         => 1,
            block_bytes           => 16,
            $target->{batches} ? _in_memory( $cipher, $target->{batches} ) : _in_registers($cipher),
        );
    }
    return;
}

1;
