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
use modes::TweakField qw(doubled later_tweak);
use modes::Wide       qw(xts_mode);

# The tweaks leave no registers for the keys, and so few batches would not repay spilling those.
my $LEAST_HELD_BATCHES = 5;

sub crypt_block ( $call, $tweak, $block ) {
    return ( crypt_vectors( $call->@{qw(direction keys)}, $tweak ^ $block ) )[0] ^ $tweak;
}

# Takes what came of the last whole block, and the unit's last 16 bytes, of which `extra` follow
# that block. Returns the output for the two places.
sub steal ( $call, $tweak, $robbed, $last_bytes ) {

    # Sixteen bytes from anywhere in this table make pshufb a shift.
    my $shifts = address_of( table( pack 'C*', (0x80) x 16, 0 .. 15, (0x80) x 16 ) );
    my $down   = load( at( $shifts - $call->{extra}, 32 ) );
    my $filled = pshufb( $last_bytes, $down ) | $robbed & pcmpgtb( zero(), $down );
    return crypt_block( $call, $tweak, $filled ),
        pshufb( $robbed, at( $shifts, 0, $call->{extra} ) );
}

# The same from the last whole block itself. Decryption takes the tweaks in the other order.
sub crypt_ending ( $call, $tweak, $last_whole, $last_bytes ) {
    my @tweaks = ( $tweak, doubled($tweak) );
    @tweaks = reverse @tweaks if $call->{direction} eq 'decrypt';
    return steal( $call, $tweaks[1], crypt_block( $call, $tweaks[0], $last_whole ), $last_bytes );
}

sub write_ending ( $call, $out, @ending ) {
    store( at( $out, 0, $call->{extra} ), $ending[1] );
    return store( at($out), $ending[0] );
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

# Reads the unit's end first: in place, a masked store that spans it would hold up its loads.
# Returns what a branch must carry, and subs that steal under a tweak, and write the result.
sub theft ( $call, $run ) {
    my ( $bytes, $extra ) = $call->@{qw(bytes extra)};
    my @ending = map { load( at( $run->{in}, -16, $_ ), 16 ) } $bytes - $extra, $bytes;
    my $steal  = sub ($tweak) {
        at_width( 16, sub { @ending = crypt_ending( $call, $tweak, @ending ) } );
    };
    return \@ending, $steal, sub { write_ending( $call, $run->{out}, @ending ) };
}

sub mode_of ( $call, $cipher ) {
    return xts_mode( $call->{direction}, $cipher, $call->@{qw(keys first blocks)} );
}

sub with_listed_tweaks ( $call, $cipher ) {
    my $run  = { $call->%{qw(in out blocks keys)} };
    my $mode = mode_of( $call, $cipher );
    my ( undef, $steal, $write ) = theft( $call, $run );

    run_passes( $cipher, $mode, $run );
    return branch( $call->{extra} != 0, [],
        sub { $steal->( $mode->{tweaks}->current ); $write->() } );
}

# Stealing is the longest chain, so it starts before the last pass. $before runs any others, and
# returns the mode for that pass, and the tweak at which it starts.
sub with_held_tweaks ( $call, $cipher, $before ) {
    my $run = { $call->%{qw(in out blocks keys)} };
    my ( $ending, $steal, $write ) = theft( $call, $run );
    my ( $mode, $tweak ) = $before->($run);

    branch( $call->{extra} != 0,
        [$ending], sub { $steal->( later_tweak( $tweak, $run->{blocks} ) ) } );
    run_rest( $cipher, $mode, $run );
    return branch( $call->{extra} != 0, [], $write );
}

sub in_batches ( $call, $cipher ) {
    my $batches = sub ($run) {
        my $mode = mode_of( $call, $cipher );
        run_batches( $cipher, $mode, $run, $LEAST_HELD_BATCHES );
        run_batches( { $cipher->%*, around_batches => undef }, $mode, $run );
        return $mode, $mode->{tweaks}->of(0)->as(16);
    };
    return with_held_tweaks( $call, $cipher, $batches );
}

# Encryption's last whole block has its usual tweak, and so goes in the pass with the others.
sub encrypt_in_one_pass ( $call, $cipher ) {
    my $blocks      = $call->{bytes} >> 4;
    my $run         = { $call->%{qw(in out keys)}, blocks => $blocks };
    my $last_bytes  = load( at( $call->{in}, -16, $call->{bytes} ), 16 );
    my $last_vector = zero();
    my $pass_of     = sub ($pass) { $last_vector = mode_of( $call, $cipher )->{pass}->($pass) };
    my $steal       = sub {
        my $dwords = paddd( broadcast( $blocks << 2, 4 ), constant( pack 'l<*', -4 .. -1 ) );
        my $robbed = vpermd( $dwords, $last_vector )->as(16);
        my $tweak  = later_tweak( $call->{first}, $blocks );
        my @ending = at_width( 16, sub { steal( $call, $tweak, $robbed, $last_bytes ) } );
        write_ending( $call, $run->{out} - 16, @ending );
    };

    run_rest( $cipher, { carried => [ \$last_vector ], pass => $pass_of }, $run );
    return branch( $call->{extra} != 0, [], $steal );
}

# Each length of pass makes only its own tweaks.
sub in_one_pass ( $call, $cipher ) {
    return encrypt_in_one_pass( $call, $cipher ) if $call->{direction} eq 'encrypt';
    my $mode = { pass => sub ($pass) { mode_of( $call, $cipher )->{pass}->($pass) } };
    return with_held_tweaks( $call, $cipher, sub ($) { return $mode, $call->{first} } );
}

sub unit ( $direction, $cipher, @arguments ) {
    my $call = { direction => $direction };
    ( my $pair, $call->@{qw(out in bytes)}, my ( $saved, $schedule ) ) = @arguments;
    ( $call->{first} ) = at_width( 16, sub { first_tweak( $pair, $saved ) } );
    $call->{keys}   = round_keys($schedule);
    $call->{extra}  = $call->{bytes} & 15;
    $call->{blocks} = ( $call->{bytes} >> 4 ) - ( $call->{extra} + 15 >> 4 );
    return with_listed_tweaks( $call, $cipher ) if !$cipher->{holds_tweaks};

    # The shorter the unit, the fewer registers it has to wipe.
    my $in_pass = $direction eq 'encrypt' ? $call->{bytes} >> 4 : $call->{blocks};
    my $longer  = sub {
        apart(
            $in_pass > 32,
            [],
            sub { in_batches( $call, $cipher ) },
            sub { in_one_pass( $call, $cipher ) }
        );
    };
    return apart( $in_pass > 8,
        [], $longer, sub { in_one_pass( $call, { $cipher->%*, vectors => 2 } ) } );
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
