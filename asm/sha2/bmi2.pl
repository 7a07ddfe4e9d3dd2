# SHA-256 and SHA-512 with the rounds in general registers and the message schedule in vectors:
# every role of a struct digest_kernel, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(pairmap);

use PerlAsm;
use kernels::Declare;
use sha2::Definition    qw(variant round_constants add_words small_sigma);
use sha2::Rounds        qw(round_of_paired_block round_of_lone_block shallow_round);
use sha_family::Scalars qw(scalar_kernel);

# SHA-256's second small sigma of one half of a vector, in the other half. With each word doubled,
# a 64-bit shift rotates it.
sub sigma_across ( $words, $from_half ) {
    my ( $one, $other, $shift ) = variant(4)->{small}[1]->@*;
    my $doubled = pshufd( $words, $from_half ? 0xfa : 0x50 );
    my $sigmas  = xor_all( psrld( $doubled, $shift ), map { psrlq( $doubled, $_ ) } $one, $other );
    my @halves  = ( [ 0 .. 3, 8 .. 11 ], [ (0x80) x 8 ] );
    return pshufb( $sigmas,
        byte_constant( map { $_->@* } $from_half ? @halves : reverse @halves ) );
}

# The next vector of the schedule, from the last sixteen words.
sub next_words ( $size, @w ) {
    my $half = @w / 2;
    my $sum  = add_words(
        $size, $w[0],
        small_sigma( $size, 0, palignr( @w[ 1, 0 ], $size ) ),
        palignr( @w[ $half + 1, $half ], $size )
    );
    return paddq( $sum, small_sigma( 8, 1, $w[-1] ) ) if $size == 8;

    # The last two of four words depend on the first two.
    $sum = paddd( $sum, sigma_across( $w[-1], 1 ) );
    return paddd( $sum, sigma_across( $sum, 0 ) );
}

# The same with four words of SHA-512 in a vector, which takes a quarter fewer instructions. The
# sigma of zero is zero, so a half needs no mask.
sub next_four_words ( $size, @w ) {
    my $zero = zero(32);
    my $sum  = add_words(
        $size, $w[0],
        small_sigma( $size, 0, valignq( @w[ 1, 0 ], 1 ) ),
        valignq( @w[ 3, 2 ], 1 )
    );
    $sum = paddq( $sum, small_sigma( $size, 1, valignq( $zero, $w[3], 2 ) ) );
    return paddq( $sum, small_sigma( $size, 1, valignq( $sum, $zero, 2 ) ) );
}

# The rounds that take one lane's words from the vector of sums at $sums.
sub rounds_from ( $v, $sums ) {
    my $size = $v->[0]->bytes;
    my $round
        = $v->@* == 8   ? \&shallow_round
        : width() == 16 ? \&round_of_lone_block
        :                 \&round_of_paired_block;
    $round->( $v, $sums->plus( $size * $_ ) ) for 0 .. 16 / $size - 1;
    return;
}

# The last rounds, from the sums in $bytes of the list. Eight make a pass: any more, and a lone block's
# code is too long to stay decoded beside EVP's on Zen 3, which costs a fifth of its speed.
sub last_rounds ( $v, $first, $bytes ) {
    my ( $sums, $end ) = map { address_of( $first->plus($_) ) } 0, $bytes;
    my $vectors = $v->[0]->bytes / 2;
    do_while(
        [ $v, \$sums ],
        sub {
            rounds_from( $v, at( $sums, width() * $_ ) ) for 0 .. $vectors - 1;
            $sums += width() * $vectors;
            return $sums != $end;
        }
    );
    return $v->@[ 0 .. 7 ];
}

# All but the last sixteen rounds, and the whole schedule, from the block's vectors in @w. Two blocks
# list all their sums. A lone block reuses each place, so that there is little to wipe.
sub schedule_among_rounds ( $v, $list, @w ) {
    my $size      = $v->[0]->bytes;
    my $step      = 16 * $size / @w;    # the bytes that a vector has of one block
    my $next      = $step == 16 ? \&next_words : \&next_four_words;
    my $constants = address_of( table( join q{}, round_constants($size) ) );
    my $offset    = scalar_constant(0);
    my $place     = sub ($i) {
        return width() == 16
            ? $list->plus( $step * ( $i % @w ) )
            : $list->indexed( $offset, 2 )->plus( 32 * $i );
    };
    my $list_sum = sub ( $words, $i ) {
        my $constant = at( $constants, $step * $i, $offset );
        store( $place->($i),
            add_words( $size, $words, $step == 16 ? $constant->splat(16) : $constant ) );
    };

    $list_sum->( $w[$_], $_ ) for keys @w;
    do_while(
        [ $v, \@w, \$offset ],
        sub {
            for my $i ( keys @w ) {
                my @sums = map { $place->($i)->plus( 16 * $_ ) } 0 .. $step / 16 - 1;
                interleave( sub { rounds_from( $v, $_ ) for @sums },
                    sub { @w = ( @w[ 1 .. $#w ], $next->( $size, @w ) ) } );
                $list_sum->( $w[-1], @w + $i );
            }
            $offset += 16 * $size;
            return $offset != ( variant($size)->{rounds} - 16 ) * $size;
        }
    );
    return;
}

sub list_bytes ($size) { return 2 * $size * variant($size)->{rounds} }

sub lone_block ( $v, @pieces ) {
    my $list = scratch( 16 * @pieces );
    my @w    = has('avx512') ? pairmap { insert_lane( widen( $a, 32 ), $b, 1 ) } @pieces : @pieces;
    schedule_among_rounds( $v, $list, @w );
    return last_rounds( $v, $list, 16 * @pieces );
}

sub first_of_pair ( $list, $v, @w ) {
    schedule_among_rounds( $v, $list, @w );
    return last_rounds( $v, $list->plus( list_bytes( $v->[0]->bytes ) - 32 * @w ), 32 * @w );
}

sub second_of_pair ( $list, $v ) {
    return last_rounds( $v, $list->plus(16), list_bytes( $v->[0]->bytes ) );
}

my @TARGETS = (
    {
        name      => 'sha256-bmi2-avx2',
        features  => [qw(avx2 bmi2)],
        primitive => 'sha256_digest',
        size      => 4
    },
    {
        name      => 'sha512-bmi2-avx2',
        features  => [qw(avx2 bmi2)],
        primitive => 'sha512_digest',
        size      => 8
    },
    {
        name      => 'sha512-bmi2-avx512',
        features  => [qw(avx512 bmi2)],
        primitive => 'sha512_digest',
        size      => 8
    },
    {
        name      => 'sha512-shallow-avx512',
        features  => [qw(avx512 bmi2)],
        primitive => 'sha512_digest',
        size      => 8,
        shallow   => 1
    },
);

for my $target (@TARGETS) {
    my $size = $target->{size};
    my $start
        = sub ($words) { [ $words->@*, $target->{shallow} ? () : $words->[1] ^ $words->[2] ] };
    scalar_kernel(
        $target,
        name          => $target->{name} =~ tr/-/_/r,
        word_bytes    => $size,
        digest_sizes  => variant($size)->{digest_sizes},
        list_bytes    => list_bytes($size),
        lone_block    => sub ( $words, @w ) { lone_block( $start->($words), @w ) },
        first_of_pair => sub ( $list, $words, @w ) { first_of_pair( $list, $start->($words), @w ) },
        second_of_pair => sub ( $list, $words ) { second_of_pair( $list, $start->($words) ) },
    );
}
write_kernels();
