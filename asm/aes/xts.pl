# AES-XTS on AES-NI and VAES: xts_fn, constant-time.
#
# A short unit is three encryptions that wait for each other: the tweak, the blocks and the stolen
# block. In one function they pass through neither C nor memory.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use aes::Fused  qw(fused_targets);
use aes::Rounds qw(round_keys crypt_vectors);
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Run        qw(run_passes run_batches run_rest);
use modes::TweakField qw(doubled);
use modes::Wide       qw(xts_mode);

# Takes the last whole block and the unit's last 16 bytes, of which $extra follow that block, and
# returns what replaces them. Decryption takes the tweaks in the other order.
sub steal ( $direction, $keys, $ending, $extra, $tweak ) {
    my ( $last_whole, $last_bytes ) = $ending->@*;
    my @tweaks = ( $tweak, doubled($tweak) );
    @tweaks = reverse @tweaks if $direction eq 'decrypt';
    my $crypt = sub ( $i, $block ) {
        return ( crypt_vectors( $direction, $keys, $tweaks[$i] ^ $block ) )[0] ^ $tweaks[$i];
    };

    # Sixteen bytes from anywhere in this table make pshufb a shift.
    my $shifts  = address_of( table( pack 'C*', (0x80) x 16, 0 .. 15, (0x80) x 16 ) );
    my $down    = load( at( $shifts - $extra, 32 ) );
    my $partial = pshufb( $last_bytes, $down );
    my $robbed  = $crypt->( 0, $last_whole );
    my $filled  = $partial | $robbed & pcmpgtb( zero(), $down );
    return $crypt->( 1, $filled ), pshufb( $robbed, at( $shifts, 0, $extra ) );
}

# Takes the addresses of a struct key_pair and a struct xts_tweak.
sub first_tweak ( $pair, $saved ) {
    my ( $block, $is_encrypted )
        = map { at( $saved, offset_of( 'xts_tweak', $_ ) ) } qw(block is_encrypted);
    my $tweak   = load($block);
    my $encrypt = sub {
        my $schedule
            = load_scalar( at( $pair, offset_of( 'key_pair', 'second.storage' ) )->public );
        ($tweak) = crypt_vectors( 'encrypt', round_keys($schedule), $tweak );
        store( $block,        $tweak );
        store( $is_encrypted, scalar_constant(1) );
    };
    branch( load_scalar( $is_encrypted->public ) == 0, [ \$tweak ], $encrypt );
    return $tweak;
}

sub unit ( $direction, $cipher, @arguments ) {
    my ( $pair, $out, $in, $bytes, $saved, $schedule ) = @arguments;
    my ($first) = at_width( 16, sub { first_tweak( $pair, $saved ) } );
    my $keys    = round_keys($schedule);
    my $extra   = $bytes & 15;
    my $run     = { in => $in, out => $out, blocks => ( $bytes >> 4 ) - ( $extra + 15 >> 4 ) };
    my $mode    = xts_mode( $direction, $cipher, $keys, $first, $run->{blocks} );

    # Read first: in place, a masked store that spans these bytes would hold up their loads.
    my @ending = map { load( at( $in, -16, $_ ), 16 ) } $bytes - $extra, $bytes;
    my $steal  = sub ($tweak) {
        at_width( 16, sub { @ending = steal( $direction, $keys, \@ending, $extra, $tweak ) } );
    };
    my $write = sub {
        store( at( $run->{out}, 0, $extra ), $ending[1] );
        store( at( $run->{out} ),            $ending[0] );
    };
    my $late = sub { $steal->( $mode->{tweaks}->current ); $write->() };
    if ( !$cipher->{holds_tweaks} ) {
        run_passes( $cipher, $mode, $run );
        return branch( $extra != 0, [], $late );
    }

    # Stealing is the longest chain, so it starts before the last pass.
    run_batches( $cipher, $mode, $run );
    branch(
        $extra != 0,
        [ \@ending ],
        sub { $steal->( $mode->{tweaks}->later( $run->{blocks} ) ) }
    );
    run_rest( $cipher, $mode, $run );
    return branch( $extra != 0, [], $write );
}

for my $target ( fused_targets('xts') ) {
    my $cipher
        = { $target->%*, holds_tweaks => $target->{masked}, both_directions( \&crypt_vectors ) };
    declare_kernel( xts => $cipher );
    for my $direction (qw(encrypt decrypt)) {
        kernel_function( $cipher, $direction, 6,
            sub (@arguments) { unit( $direction, $cipher, @arguments ) } );
    }
}
write_kernels();
