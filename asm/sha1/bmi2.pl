# SHA-1 with the rounds in general registers and the message schedule in vectors: every role of a
# struct digest_kernel, constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use sha1::Definition    qw(round_constant mix);
use sha_family::Scalars qw(scalar_kernel);

# The schedule's next four words, from all before them.
sub next_words (@w) {

    # From word 32 the recurrence holds at twice its distances, so none of four needs another.
    return rotate_lanes_left( xor_all( @w[ -8, -7, -4 ], palignr( @w[ -1, -2 ], 8 ) ), 2 )
        if @w >= 8;

    # Before that the fourth needs the first, whose part is added afterwards.
    my $sums = xor_all( @w[ -4, -2 ], palignr( @w[ -3, -4 ], 8 ), psrldq( $w[-1], 4 ) );
    return rotate_lanes_left( $sums, 1 ) ^ rotate_lanes_left( pslldq( $sums, 12 ), 2 );
}

sub look_ahead ( $t, $B, $C, $D ) {
    my $rotated_b = rotate_left( $B, 30 );
    return mix( $t, $B, $C, $D ), $rotated_b;
}

# Each round prepares the next one's function and rotated B, which is worth a tenth on Zen 3, in
# the order of steps that a search found there. $sum is the schedule's word plus the constant.
sub round ( $v, $t, $sum ) {
    my ( $A, $mixed, $rotated_b, $C, $D, $E ) = $v->@*;
    my $partial   = $E + $sum + $mixed;
    my $term_of_a = rotate_left( $A, 5 );
    my @ahead     = $t < 79 ? look_ahead( $t + 1, $A, $rotated_b, $C ) : $A;
    $v->@* = ( $partial + $term_of_a, @ahead, $rotated_b, $C, $D );
    return;
}

# $place gives the list's room for each four sums. Without @w, they are there already.
sub rounds ( $place, $words, @w ) {
    my @v        = ( $words->[0], look_ahead( 0, $words->@[ 1 .. 3 ] ), $words->@[ 2 .. 4 ] );
    my $list_sum = sub ($i) { store( $place->($i), paddd( $w[$i], round_constant( 4 * $i ) ) ) };

    $list_sum->($_) for keys @w;
    for my $i ( 0 .. 19 ) {
        my $schedules = @w && $i < 16;
        interleave( sub { round( \@v, 4 * $i + $_, $place->($i)->plus( 4 * $_ ) ) for 0 .. 3 },
            sub { push @w, next_words(@w) if $schedules } );
        $list_sum->( $i + 4 ) if $schedules;
    }
    return @v;
}

sub lone_block ( $words, @w ) {
    my $list = scratch(64);
    return rounds( sub ($i) { $list->plus( 16 * ( $i % 4 ) ) }, $words, @w );
}

sub paired_block ( $list, $words, @w ) {
    return rounds( sub ($i) { $list->plus( 32 * $i ) }, $words, @w );
}

scalar_kernel(
    { name => 'sha1-bmi2-avx2', features => [qw(avx2 bmi2)], primitive => 'sha1_digest' },
    name           => 'sha1',
    word_bytes     => 4,
    digest_sizes   => [20],
    list_bytes     => 32 * 20,
    lone_block     => \&lone_block,
    first_of_pair  => \&paired_block,
    second_of_pair => sub ( $list, $words ) { paired_block( $list->plus(16), $words ) },
);
write_kernels();
