# AES-OCB's whole blocks on AES-NI and VAES: ocb_fn, constant-time.
#
# A block's offset is the run's base and a step from the key's table. The base is folded into the
# first and the last round key, so that no offset is ever formed, or kept across the rounds.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use PerlAsm::Features qw(widest_vector);
use aes::Fused        qw(fused_targets);
use aes::Rounds       qw(round_keys round_key middle_rounds last_round);
use ghash::Field      qw(sum_of_lanes);
use kernels::Declare;
use modes::Run qw(run_batches run_rest);

sub member ( $run, $name ) { return at( $run, offset_of( 'ocb_run', $name ) )->aligned }

# The steps of a whole batch, and what it adds to the base. Its last block takes a level of its own.
sub batch_steps ( $call, $pass ) {
    my @steps = map { at( $call->{steps}, $_ * width() )->aligned } 0 .. $pass->vectors - 1;

    $call->{number} += $pass->blocks;
    my $level  = trailing_zeros( $call->{number} | 1 << size_of('OCB_TOP_LEVEL') );
    my $levels = at( $call->{key}, offset_of( 'ocb_key', 'masks.levels' ), $level << 4 );
    my $across = broadcast( $levels, 16 )
        ^ at( $call->{steps}, 16 * ( $pass->blocks - 2 ) )->aligned->splat(16);
    $steps[-1]
        = width() == 16
        ? $across
        : insert_lane( load( $steps[-1] ), $across->as(16), width() / 16 - 1 );
    return $across, @steps;
}

sub add_to_sum ( $call, @vectors ) {
    $call->{sum} = xor_all( $call->{sum}, map { widen( $_, $call->{sum}->bytes ) } @vectors );
    return;
}

sub crypt_pass ( $call, $pass, @steps ) {
    my ( $work,    $keys )    = $call->@{qw(work keys)};
    my ( $opening, $closing ) = map { $_->as( width() ) } $call->@{qw(opening closing)};
    my $direction = $work eq 'decrypt' ? 'decrypt' : 'encrypt';
    my @states;
    for my $i ( keys @steps ) {
        my $input = load( $pass->input($i) );
        add_to_sum( $call, $input ) if $work eq 'encrypt';
        push @states, $input ^ $steps[$i] ^ $opening;
    }
    @states = middle_rounds( $direction, $keys, 0, @states );
    for my $i ( keys @steps ) {
        my $key    = $work eq 'hash' ? $closing : $closing ^ $steps[$i];
        my $output = last_round( $direction, $key, $states[$i] );
        $pass->put( $i, $output )                      if $work ne 'hash';
        add_to_sum( $call, $pass->cut( $i, $output ) ) if $work ne 'encrypt';
    }
    return;
}

sub whole_batch ( $call, $pass ) {
    my ( $across, @steps ) = batch_steps( $call, $pass );
    crypt_pass( $call, $pass, @steps );
    $call->{opening} ^= $across;
    $call->{closing} ^= $across if $call->{work} ne 'hash';
    return;
}

sub part_of_batch ( $call, $pass ) {
    crypt_pass( $call, $pass,
        map { at( $call->{steps}, $_ * width() )->aligned } 0 .. $pass->vectors - 1 );
    $call->{steps} += $pass->vectors * width();
    return;
}

sub run_blocks ( $target, $work, @arguments ) {
    my ( $key, $state, $out, $in, $blocks, $schedule ) = @arguments;
    my $keys   = round_keys($schedule);
    my $run    = { in => $in, out => $out, blocks => $blocks, keys => $keys };
    my $base   = broadcast( member( $state, 'base' ), 16 );
    my $number = load_scalar( member( $state, 'blocks' )->public );
    my $inside = $number & $target->{batch} - 1;
    my $call   = {
        work    => $work,
        key     => $key,
        keys    => $keys,
        number  => $number,
        steps   => address_of( at( $key, offset_of( 'ocb_key', 'steps' ), $inside << 4 ) ),
        opening => $base ^ round_key( $keys, 0 ),
        closing => $work eq 'hash'
        ? load( round_key( $keys, -1 ) )
        : $base ^ round_key( $keys, -1 ),
        sum => widen( load( member( $state, 'sum' ), 16 ) ),
    };
    my $mode = sub ( $pass_of, @carried ) {
        return {
            carried => [ \( $call->@{@carried} ) ],
            pass    => sub ($pass) { $pass_of->( $call, $pass ) }
        };
    };

    run_batches( $target, $mode->( \&whole_batch, qw(sum opening closing number) ), $run );
    store( member( $state, 'base' ), ( $call->{opening} ^ round_key( $keys, 0 ) )->as(16) );
    run_rest( $target, $mode->( \&part_of_batch, qw(sum steps) ), $run );
    return store( member( $state, 'sum' ), sum_of_lanes( $call->{sum} ) );
}

for my $target ( fused_targets('ocb') ) {
    $target->{batch}  = $target->{vectors} * widest_vector( $target->{features}->@* ) / 16;
    $target->{narrow} = 1 if $target->{masked};
    declare_kernel( ocb => $target, $target->%{batch} );
    for my $work (qw(encrypt decrypt hash)) {
        kernel_function( $target, $work, 6,
            sub (@arguments) { run_blocks( $target, $work, @arguments ) } );
    }
}
write_kernels();
