# Byte-sliced Blowfish, with no secret address: a vector holds one byte of each of many blocks, and
# a lookup is a few permutes of the S-box's byte planes. kernel_fn on the forms of blowfish::Planes.
#
# A word is four slices, least significant first. With VBMI two batches of 64 blocks share the
# loads of each plane; below that, pshufb tries a plane's sixteen rows in turn.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::ByteSlice qw(to_slices from_slices slice_order counter_slices);
use blowfish::Planes   qw(declare_forms subkey_at $SUBKEY_BYTES plane_permuter shuffle_pair);
use kernels::Declare;
use modes::Wide qw(wide_kernel);

sub carry_bits ( $x, $y, $sum ) { return $x & $y | and_not( $sum, $x | $y ) }

# One byte of a sum. $$carry is a vector of 0 and -1. AVX-512 compares only into masks, whose
# latency Zen 5 cannot hide in one batch, so there pshufb spreads the top bit.
sub add_byte ( $x, $y, $carry ) {
    my $sum = paddb( $x, $y );
    $sum = psubb( $sum, $carry->$* ) if defined $carry->$*;
    my $tops = carry_bits( $x, $y, $sum );
    $carry->$* = has('avx512') ? pshufb( constant("\xff"), ~$tops ) : pcmpgtb( zero(), $tops );
    return $sum;
}

# The same with $$carry a mask, which leaves the shuffle ports to the lookups of two batches.
sub add_byte_by_mask ( $x, $y, $carry ) {
    my $sum = paddb( $x, $y );
    if ( !defined $carry->$* ) {
        $carry->$* = vpcmpub( $sum, $x, 1 );
        return $sum;
    }
    $sum = psubb( $sum, constant("\xff"), { mask => $carry->$*, merge => $sum } );
    $carry->$* = vpmovb2m( carry_bits( $x, $y, $sum ) );
    return $sum;
}

# F, from the entries that $look_up->($box, $use) hands over as plane_permuter's sub does.
sub combine_entries ( $look_up, $add ) {
    my ( @results, @carries );
    my %combine = (
        set => sub ( $,       $found, $ ) {$found},
        xor => sub ( $so_far, $found, $ ) { $so_far ^ $found },
        add => $add,
    );
    for my $box ( 0 .. 3 ) {
        my $combine = $combine{ (qw(set add xor add))[$box] };
        my $use     = sub ( $byte, @found ) {
            $results[$_][$byte] = $combine->( $results[$_][$byte], $found[$_], \$carries[$_] )
                for keys @found;
        };
        @carries = ();
        $look_up->( $box, $use );
    }
    return @results;
}

# The indices of boxes 2 and 3 are ready first.
sub scramble_by_shuffles ( $keys, $word ) {
    my @entries;
    @entries[ $_, $_ + 1 ] = shuffle_pair( $keys, $_, $word->@[ 3 - $_, 2 - $_ ] ) for 2, 0;
    return combine_entries( sub ( $box, $use ) { $use->( $_, $entries[$box][$_] ) for 0 .. 3 },
        \&add_byte );
}

# Returns F as a sub, which takes a word from each batch.
sub scrambler ( $keys, $batches ) {
    return sub ($word) { scramble_by_shuffles( $keys, $word ) }
        if !has('vbmi');

    my $permute = plane_permuter( $keys, $batches );
    return sub (@words) {
        my $look_up = sub ( $box, $use ) {
            $permute->( $box, $use, map { $_->[ 3 - $box ] } @words );
        };
        return combine_entries( $look_up, $batches > 1 ? \&add_byte_by_mask : \&add_byte );
    };
}

sub add_subkey ( $subkey, $word, $other = undef ) {
    my @keyed = map {
        ( $other ? $word->[$_] ^ $other->[$_] : $word->[$_] ) ^ at( $subkey, 4 * $_ )->splat(4)
    } 0 .. 3;
    return \@keyed;
}

# Rounds on a pair of words for each batch, of which the first has its subkey already, and then the
# way back to blocks. $step walks the subkeys forwards or backwards.
sub finish_rounds ( $keys, $subkey, $step, $rounds, @slices ) {
    my @sides = ( [], [] );
    push $sides[ $_ % 2 ]->@*, [ splice @slices, 0, 4 ] for 0 .. @slices / 4 - 1;
    my $scramble = scrambler( $keys, scalar $sides[0]->@* );
    my $round    = sub {
        my @mixed = $scramble->( $sides[0]->@* );
        $subkey += $step;
        @sides = (
            [ map { add_subkey( $subkey, $sides[1][$_], $mixed[$_] ) } keys @mixed ],
            $sides[0]
        );
    };
    repeat( $rounds, [ \@sides, \$subkey ], $round );
    $subkey += $step;
    return
        map { from_slices( reverse $sides[0][$_]->@*, add_subkey( $subkey, $sides[1][$_] )->@* ) }
        keys $sides[0]->@*;
}

sub call_rounds ( $keys, $first, $step, $rounds, @slices ) {
    my @walk = ( subkey_at( $keys, $first ), map { scalar_constant($_) } $step * $SUBKEY_BYTES,
        $rounds );
    return subroutine( 'blowfish_rounds', \&finish_rounds, $keys, @walk, @slices );
}

sub crypt_from ( $first, $step ) {
    return sub ( $keys, @vectors ) {
        my @slices;
        while ( my @batch = splice @vectors, 0, 8 ) {
            my @bytes = reverse to_slices(@batch);
            push @slices, add_subkey( subkey_at( $keys, $first ), [ @bytes[ 4 .. 7 ] ] )->@*,
                @bytes[ 0 .. 3 ];
        }
        return call_rounds( $keys, $first, $step, 16, @slices );
    };
}

# A counter's left half does not change within a call, so neither does the first round's F.
sub start_counter ( $keys, $state ) {
    my $word = add_subkey( subkey_at( $keys, 0 ),
        [ map { broadcast( at( $state, 3 - $_ ), 1 ) } 0 .. 3 ] );
    my $room = scratch( 8 * width() );
    my @kept
        = ( add_subkey( subkey_at( $keys, 1 ), scrambler( $keys, 1 )->($word) )->@*, $word->@* );
    store( $room->plus( $_ * width() ), $kept[$_] ) for keys @kept;
    return { keys => $keys, kept => [ map { $room->plus( $_ * width() ) } keys @kept ] };
}

sub keystream ( $run, $, $count, $vectors ) {
    my @slices;
    for my $batch ( 0 .. $vectors / 8 - 1 ) {
        my @counts = reverse counter_slices( to_vector($count),
            map { $_ + $batch * width() } slice_order(8) );
        push @slices,
            map { $_ < 4 ? $counts[$_] ^ $run->{kept}[$_] : load( $run->{kept}[$_] ) } 0 .. 7;
    }
    return call_rounds( $run->{keys}, 1, 1, 15, @slices );
}

my %PLANES = ( form => 'blowfish-planes', features => ['vbmi'], masked => 1 );
my %STEPS  = ( form => 'blowfish-steps',  vectors  => 8 );

my @TARGETS = (
    { name => 'blowfish-vbmi-avx512',      %PLANES, vectors  => 16 },
    { name => 'blowfish-narrow-avx512',    %PLANES, vectors  => 8 },
    { name => 'blowfish-bytesliced-avx2',  %STEPS,  features => ['avx2'] },
    { name => 'blowfish-narrow-avx2',      %STEPS,  features => ['avx2'], width => 16 },
    { name => 'blowfish-bytesliced-ssse3', %STEPS,  features => ['ssse3'] },
);

declare_forms();
for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive       => 'blowfish_cipher',
        constant_time   => 1,
        block_bytes     => 8,
        encrypt         => crypt_from( 0,  1 ),
        decrypt         => crypt_from( 17, -1 ),
        keystream_setup => \&start_counter,
        keystream       => \&keystream,
    );
}
write_kernels();
