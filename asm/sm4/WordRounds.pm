# SM4's rounds on little-endian words, in the basis of sm4::Algebra, for the least delay. A set is
# four vectors, of which vector i has word i of each block. A lone block's words fill their vectors,
# which ShiftRows then leaves as they are.
package sm4::WordRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2 qw(compose gf_scaling inverse_map linear_part nibble_tables x86_field xor_map);
use PerlAsm::WordSlice  qw(in_fours transpose_words);
use bytewise::Inversion qw(after_aes aes_round inverses shift_rows uses_aes);
use bytewise::Maps      qw(apply_map nibbles);
use sm4::Algebra        qw(basis round_maps sum_of_maps);

our @EXPORT_OK = qw(to_lone_set from_lone_set add_mapped run_rounds crypt_lone_set crypt_vectors);

sub to_lone_set ($block) {
    my $mapped = apply_map( basis(), $block );
    return map { pshufb( $mapped, byte_constant( reverse 4 * $_ .. 4 * $_ + 3 ) ) } 0 .. 3;
}

# The words stay little-endian.
sub from_lone_set (@words) {
    my $joined = punpcklqdq( map { punpckldq( @words[ $_, $_ + 1 ] ) } 0, 2 );
    return apply_map( inverse_map( basis() ), $joined );
}

# $addend plus the S-boxes and any linear transform of $input, given its maps.
sub add_mapped ( $maps, $addend, $input ) {
    my ( $inverses, %mapped ) = inverses($input);
    $mapped{"@$_"} //= $inverses->($_) for $maps->@[ 1, 2, 3, 0 ];
    my @terms = map { rotate_lanes_left( $mapped{"@{ $maps->[$_] }"}, 8 * $_ ) } 0 .. 3;
    return ( $addend ^ $terms[0] ^ $terms[3] ) ^ ( $terms[1] ^ $terms[2] );
}

# The low nibbles' part is ready a step sooner, so it is added first.
sub _add_map ( $addend, $map, $vector ) {
    my @nibbles = nibbles($vector);
    $addend ^= pshufb( byte_constant( $_->@* ), shift @nibbles ) for nibble_tables($map);
    return $addend;
}

# MixColumns, like L, treats two neighbours alike, so one map of its result covers those. What is
# then missing is one other map, of the sum of the byte itself and its third neighbour.
sub _add_by_mixing ( $maps, $addend, $input ) {
    my $mixed_map = after_aes( compose( xor_map( $maps->[0][0] ), $maps->[1] ) );
    my $doubled   = compose( $mixed_map, gf_scaling( 2, x86_field() ) );
    my $rest_map  = linear_part( sum_of_maps( after_aes( $maps->[0] ), $doubled ) );
    my ( $plain, $mixed ) = map { aes_round( $_, $input ) } \&aesenclast, \&aesenc;
    my $rest = rotate_lanes_left( $plain, 24 ) ^ $plain;
    return _add_map( _add_map( $addend, $mixed_map, $mixed ), $rest_map, $rest );
}

# Runs 32 rounds on the sets, with $add_t a sub ($addend, $input). $after_four may rebind what is
# @carried.
#
# T is added straight to the rest of the next round's input, and the new word is worked out from
# that.
sub run_rounds ( $keys, $add_t, $sets, $after_four = sub { }, @carried ) {
    my $key    = sub ($number) { load( at( $keys, 4 * $number )->splat(4) ) };
    my @inputs = map { xor_all( $key->(0), $_->@[ 1 .. 3 ] ) } $sets->@*;
    my $four   = sub {
        for my $number ( 0 .. 3 ) {
            my $next_key = $key->( $number + 1 );
            my $round    = sub ($which) {
                my $words = $sets->[$which];
                my $known = unfused( xor_all( $next_key, $words->@[ $number - 2, $number - 1 ] ) );
                $inputs[$which] = $add_t->( unfused( $known ^ $words->[$number] ), $inputs[$which] );
                $words->[$number] = unfused( $inputs[$which] ^ $known );
            };
            interleave_each( $round, keys $sets->@* );
        }
        $keys += 16;
        $after_four->();
    };
    return repeat( 8, [ \$keys, $sets, \@inputs, @carried ], $four );
}

# Each round's input first goes through so many ShiftRows.
sub _crypt_sets ( $keys, $shifts, @sets ) {
    my @maps = round_maps();
    my $add  = uses_aes() ? \&_add_by_mixing : \&add_mapped;
    run_rounds( $keys,
        sub ( $addend, $input ) { $add->( \@maps, $addend, shift_rows( $input, $shifts ) ) },
        \@sets );
    return map { [ reverse $_->@* ] } @sets;
}

sub crypt_lone_set ( $keys, $words ) { return _crypt_sets( $keys, 0, [ $words->@* ] ) }

# Any number of vectors of blocks. The last is repeated to fill a set.
sub crypt_vectors ( $keys, @vectors ) {
    if ( @vectors == 1 && width() == 16 ) {
        my ($words) = crypt_lone_set( $keys, [ to_lone_set(@vectors) ] );
        return swap_lane_bytes( from_lone_set( $words->@* ), 4 );
    }
    my ( $basis, $unbasis ) = ( basis(), inverse_map( basis() ) );
    my @rows = map { swap_lane_bytes( apply_map( $basis, $_ ), 4 ) } @vectors;
    my @sets
        = map { [ transpose_words( $_->@* ) ] } in_fours( @rows, ( $rows[-1] ) x ( -@rows % 4 ) );
    @rows = map { transpose_words( $_->@* ) } _crypt_sets( $keys, -1, @sets );
    return map { swap_lane_bytes( apply_map( $unbasis, $_ ), 4 ) } @rows[ keys @vectors ];
}

1;
