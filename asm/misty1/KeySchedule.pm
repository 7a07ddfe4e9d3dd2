# MISTY1's key schedule, which is eight FIs: set_key_fn, writing a struct misty_schedule.
package misty1::KeySchedule;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kernels::Declare;
use misty1::Rounds     qw(misty1);
use misty_family::Unit qw(schedule_word);

our @EXPORT_OK = qw(set_key_function);

# Completes a schedule that holds K.
sub _derive_keys ( $unit, $keys ) {
    for my $i ( 0 .. 7 ) {
        my $derived = $unit->fi_of_memory( map { $unit->key($_) } $i, $i + 1 );
        store( schedule_word( $keys, 'derived', $i ), $derived );
        store( schedule_word( $keys, 'seven',   $i ), ( $derived >> 25 ) * 0x0201_0201 );
        store( schedule_word( $keys, 'nine',    $i ), $derived & 0x1ff );
    }
    return;
}

# The unit's $class must have fi_of_memory($word, $key), which returns a doubled word as a scalar.
sub set_key_function ( $class, %target ) {
    my $body = sub ( $keys, $key ) {
        my $unit  = $class->new( misty1(), $keys );
        my $words = rotate_lanes_left( load( at($key), 16 ), 8, 2 );
        store( $unit->key(0), punpcklwd( $words, $words ) );
        store( $unit->key(4), punpckhwd( $words, $words ) );
        _derive_keys( $unit, $keys );
    };
    return kernel_function( \%target, 'set_key', 2, $body );
}

1;
