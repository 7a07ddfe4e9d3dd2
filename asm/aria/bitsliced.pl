# Bitsliced ARIA for CPUs with SSE2 alone: kernel_fn for whole batches of 128 blocks, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::BitSlice;
use aria::Algebra     qw(grid_column grid_row sbox_maps);
use aria::BlockRounds qw(rounds_field);
use bytewise::Planes  qw(byte_planes sbox_planes bitsliced_kernel);
use kernels::Declare;
use modes::Directions qw(shared_crypt);

sub planes_of ( $state, $byte ) {
    return slices( $state, map { 8 * ( 15 - $byte ) + $_ } 0 .. 7 );
}

sub add_key ( $state, $key ) {
    my $byte = sub {
        my @masks = byte_planes( at($key) );
        store( $_, shift(@masks) ^ $_ ) for planes_of( $state, 0 );
        $key   += 1;
        $state -= 8 * width();
    };
    return repeat( 16, [ \$key, \$state ], $byte );
}

# The first pointer is moved on to the bytes that take SB1 and SB2, and the second to the others.
sub substitute_all (@pointers) {
    my $word = sub {
        for my $number ( 0 .. 3 ) {
            my @homes = planes_of( $pointers[ $number / 2 ], $number % 2 );
            store( shift @homes, $_ ) for sbox_planes( sbox_maps($number), @homes );
        }
        $_ -= 32 * width() for @pointers;
    };
    return repeat( 4, [ \@pointers ], $word );
}

sub diffuse ($state) {
    my $bit = sub {
        my @homes  = map { ( planes_of( $state, $_ ) )[0] } 0 .. 15;
        my @planes = map { load($_) } @homes;
        my @sums   = map { xor_all( @planes[ grid_row($_) ] ) } 0 .. 3;
        for my $row ( 0 .. 3 ) {
            my @column = @planes[ grid_column($row) ];
            my $total  = xor_all(@column);
            store( $homes[ ( grid_row($row) )[$_] ], $column[$_] ^ $total ^ $sums[$_] ) for 0 .. 3;
        }
        $state += width();
    };
    return repeat( 8, [ \$state ], $bit );
}

# Decryption takes the keys backwards, and adds each before the diffusion.
sub crypt_slices ( $direction, $schedule, $state ) {
    my $rounds   = load_scalar( rounds_field($schedule) );
    my $encrypts = $direction eq 'encrypt';
    my $key      = $encrypts ? $schedule : $schedule + ( $rounds << 4 );
    my @pointers = ( $state, $state - 16 * width() );
    my $round    = sub {
        substitute_all(@pointers);
        @pointers = reverse @pointers;
        $key    += $encrypts ? 16 : -16;
        $rounds -= 1;
        add_key( $state, $key ) if !$encrypts;
        branch( $rounds != 0, [], sub { diffuse($state) } );
        add_key( $state, $key ) if $encrypts;
        return $rounds != 0;
    };
    add_key( $state, $key );
    do_while( [ \$key, \$rounds, \@pointers ], $round );
    return;
}

bitsliced_kernel(
    shared_crypt( 'aria_bitsliced', \&crypt_slices ),
    name      => 'aria-bitsliced-sse2',
    primitive => 'aria_cipher',
);
write_kernels();
