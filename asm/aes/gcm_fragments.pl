# AES-GCM's text and AAD in fragments: gcm_fn, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::Fused    qw(hashing_targets);
use aes::GcmState qw(field count keys_of table_of);
use aes::Rounds   qw(crypt_vectors);
use ghash::Field  qw(reverse_bytes add_product multiply reduce sum_of_lanes);
use ghash::Powers qw(table_middle power);
use kernels::Declare;
use modes::Counter  qw(counter_vectors);
use modes::Fragment qw(run_fragment);

# The hash to which the first block is added. If that is a new one, any before it must be closed.
sub opening_hash ( $message, $middle, $offset ) {
    my $hash     = load( field( $message, 'hash' ) );
    my $multiply = sub {
        $hash = reverse_bytes( multiply( reverse_bytes($hash), load( power( $middle, 1 ) ) ) );
    };
    branch(
        $offset == 0,
        [ \$hash ],
        sub { branch( count( $message, 'is_open' ) != 0, [ \$hash ], $multiply ) }
    );
    return $hash;
}

# Returns the last vector's keystream, and the ciphertext with zeros around it.
sub crypt_pass ( $call, $pass ) {
    my @places = $pass->places;
    my @stream = crypt_vectors( 'encrypt', $call->{keys}, $call->{counters}->( scalar @places ) );
    my @input  = map { load( $pass->input($_) ) } @places;
    my @output = map { $input[$_] ^ $stream[$_] } @places;

    $pass->put( $_, $output[$_] ) for @places;
    return $stream[-1],
        $call->{work} eq 'decrypt' ? @input : map { $pass->blend( $_, $output[$_], zero() ) }
        @places;
}

# Small pieces wait for each other's hash, and a lone block has no other lanes to wait for.
sub sum_of_blocks ( $pass, $products ) {
    return ( sum_of_lanes($products) )[0] if $pass->vectors > 1;
    my $sum = $products->as(16);
    branch( $pass->end >= 32, [ \$sum ], sub { ($sum) = sum_of_lanes($products) } );
    return $sum;
}

# A last block that is not whole stays open, and is only added.
sub hash_pass ( $call, $pass, $stream, @text ) {
    my $message = $call->{message};
    my $powers  = $call->{middle} - ( $pass->end & -16 );
    my $extra   = $pass->end & 15;
    my %sum;

    $text[0] ^= widen( $call->{hash} );
    for my $i ( reverse keys @text ) {
        my @mask = $i == $#text ? { mask => $pass->whole_blocks } : ();
        add_product(
            \%sum,
            pshufb( load( $text[$i] ), byte_constant( reverse 0 .. 15 ), @mask ),
            load( at( $powers, $i * width() ) )
        );
    }
    my $hash       = sum_of_blocks( $pass, reverse_bytes( reduce( \%sum ) ) );
    my $leave_open = sub {
        my ( $block, $keystream ) = $pass->last_blocks( $text[-1], $stream // () );
        $hash ^= $block;
        store( field( $message, 'run.keystream' ), $keystream ) if $stream;
    };
    branch( $extra != 0, [ \$hash ], $leave_open );
    store( field( $message, 'hash' ), $hash );
    return store( field( $message, 'is_open' ), $extra );
}

sub fragment ( $work, $key, $message, $out, $in, $size ) {
    my $before = count( $message, $work eq 'hash' ? 'aad_bytes' : 'text_bytes' ) - $size;
    my %run    = ( in => $in, size => $size, offset => $before & 15 );
    my $call   = { work => $work, message => $message, middle => table_middle( table_of($key) ) };

    ( $call->{hash} )
        = at_width( 16, sub { opening_hash( $message, $call->{middle}, $run{offset} ) } );
    return run_fragment(
        sub ($pass) {
            hash_pass( $call, $pass, undef, map { $pass->input($_) } $pass->places );
        },
        %run
    ) if $work eq 'hash';

    my $ahead = ( ( $before >> 4 ) + 1 )->as(4);
    $call->{keys}     = keys_of($key);
    $call->{counters} = sub ($vectors) {
        counter_vectors( field( $message, 'first_counter' ), 16, \my $state, $ahead )->($vectors);
    };
    return run_fragment( sub ($pass) { hash_pass( $call, $pass, crypt_pass( $call, $pass ) ) },
        %run, out => $out );
}

for my $target ( grep { $_->{masked} } hashing_targets('gcm') ) {
    for my $work (qw(encrypt decrypt hash)) {
        kernel_function( $target, "${work}_fragment", 5,
            sub (@arguments) { fragment( $work, @arguments ) } );
    }
}
write_kernels();
