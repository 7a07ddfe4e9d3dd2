# ARIA for a block in each 16 bytes of a vector. Each S-box is applied to all the bytes, and
# shuffles gather the terms of the diffusion layer from the results that are wanted.
package aria::BlockRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use Offsets;
use PerlAsm;
use PerlAsm::GF2        qw(compose);
use aria::Algebra       qw(diffusion_terms sbox_maps sbox_number);
use aria::SBoxes        qw(enter_sbox sbox_shifts start_sbox);
use bytewise::Inversion qw(inverses inverter_basis shift_rows_source uses_tower);
use bytewise::Maps      qw(mapper odd_nibbles xor_tree);

our @EXPORT_OK = qw(rounds_field diffuse add_round crypt_vectors);

sub rounds_field ($keys) { return at( $keys, offset_of( 'aria_schedule', 'rounds' ) )->public }

# Vectors that add up to the terms which $vector has. %places says where it has which bytes.
sub _gather ( $terms_of, $vector, %places ) {
    my @sources = map {
        [ grep {defined} @places{ $terms_of->($_) } ]
    } 0 .. 15;
    my @gathered;
    for my $n ( 0 .. max map { $_->$#* } @sources ) {
        push @gathered, pshufb( $vector, byte_constant( map { $_->[$n] // 0x80 } @sources ) );
    }
    return @gathered;
}

sub diffuse ($block) {
    return xor_tree( _gather( \&diffusion_terms, $block, map { $_ => $_ } 0 .. 15 ) );
}

# By pshufb an inversion is dear, so all four S-boxes share one.
sub _substitute_at_once ( $round, $block ) {
    my ( $mapper, %mapped, @parts ) = mapper($block);
    for my $number ( 0 .. 3 ) {
        my ($before) = sbox_maps($number);
        my $mask = byte_constant( map { sbox_number( $round, $_ ) == $number ? 0xff : 0 } 0 .. 3 );
        $mapped{"@$before"} //= $mapper->( compose( inverter_basis(), $before ) );
        push @parts, $mapped{"@$before"} & $mask;
    }
    my $inverses = inverses( xor_tree(@parts) );
    my @outputs  = map { $inverses->( ( sbox_maps($_) )[1] ) } 0 .. 2;
    return @outputs, $outputs[2];
}

# SB2 and SB4, which need maps beside AES, have the odd bytes. SB4 starts with its map.
sub _substitute_each ($block) {
    my @outputs;
    for my $number ( 3, 1, 2, 0 ) {
        my $entered = enter_sbox( $number, $block, \&odd_nibbles );
        $outputs[$number] = start_sbox( $number, $entered, split => \&odd_nibbles )->();
    }
    return @outputs;
}

# $addend plus a round's S-boxes and diffusion, or whichever sums $terms_of gives.
sub add_round ( $round, $addend, $block, $terms_of = \&diffusion_terms ) {
    my @outputs = uses_tower() ? _substitute_at_once( $round, $block ) : _substitute_each($block);
    my $terms   = sub (@numbers) {
        my @gathered;
        for my $number (@numbers) {
            my @bytes  = grep { sbox_number( $round, $_ ) == $number } 0 .. 15;
            my %places = map  { $_ => shift_rows_source( $_, -sbox_shifts($number) ) } @bytes;
            push @gathered, _gather( $terms_of, $outputs[$number], %places );
        }
        return @gathered;
    };
    my ( $early, $late ) = has('gfni') ? ( [ 1, 0 ], [ 3, 2 ] ) : ( [ 2, 0 ], [ 3, 1 ] );
    my $sum  = unfused( xor_all( $addend, $terms->( $early->@* ) ) );
    my @late = $terms->( $late->@* );
    return unfused( has('avx512') ? xor_all( $sum, @late ) : xor_tree( $sum, @late ) );
}

sub crypt_vectors ( $keys, @vectors ) {
    my $pairs = ( load_scalar( rounds_field($keys) ) >> 1 ) - 1;
    my $key   = sub ($row) { load( at( $keys, 16 * $row )->splat(16) ) };
    my $round = sub ( $number, @terms_of ) {
        my $next_key = $key->( $number + 1 );
        $_ = add_round( $number, $next_key, $_, @terms_of ) for @vectors;
    };
    my $first_key = $key->(0);
    $_ ^= $first_key for @vectors;
    repeat( $pairs, [ \$keys, \@vectors ], sub { $round->($_) for 0, 1; $keys += 32 } );
    $round->(0);
    $round->( 1, sub ($byte) {$byte} );
    return @vectors;
}

1;
