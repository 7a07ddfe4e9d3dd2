# A round of SHA-2 in general registers, with BMI2. It replaces the words in $v: a to h, and then
# b ^ c, which the round before had as its a ^ b. $sum is the schedule's word plus the constant.
#
# Ports and latency bind about equally, so the order of the steps is worth a tenth, and the best
# depends on the vector code between them. Each order here came of a search, timed on Zen 3 or 5.
package sha2::Rounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use sha2::Definition qw(variant);

our @EXPORT_OK = qw(round_of_paired_block round_of_lone_block shallow_round);

# Term $i of a big sigma.
sub _term ( $sigma, $i, $word ) {
    return rotate_right( $word, variant( $word->bytes )->{big}[$sigma][$i] );
}

sub round_of_paired_block ( $v, $sum ) {
    my ( $A, $B, $C, $D, $E, $F, $G, $H, $b_xor_c ) = $v->@*;
    my $sigma1  = _term( 1, 1, $E );
    my $t1      = $H + $sum;
    my @e_terms = map { _term( 1, $_, $E ) } 0, 2;
    my $from_g  = ~$E & $G;
    $sigma1 ^= $e_terms[0];
    my $sigma0 = _term( 0, 0, $A );
    $t1 += $from_g;
    $sigma1 ^= $e_terms[1];
    my @a_terms = _term( 0, 1, $A );
    my $from_f  = $E & $F;
    my $a_xor_b = $A ^ $B;
    push @a_terms, _term( 0, 2, $A );
    $t1 += $from_f;
    $sigma0 ^= $a_terms[0];
    $t1 += $sigma1;
    $sigma0 ^= $a_terms[1];
    my $outvoted = $b_xor_c & $a_xor_b;
    my $next_a   = $t1 + $sigma0;
    my $next_e   = $D + $t1;
    $v->@* = ( $next_a + ( $outvoted ^ $B ), $A, $B, $C, $next_e, $E, $F, $G, $a_xor_b );
    return;
}

sub round_of_lone_block ( $v, $sum ) {
    my ( $A, $B, $C, $D, $E, $F, $G, $H, $b_xor_c ) = $v->@*;
    my $choice  = $F ^ $G;
    my @e_terms = map { _term( 1, $_, $E ) } 0, 1;
    $choice &= $E;
    my $t1 = $H + $sum;
    $choice ^= $G;
    push @e_terms, _term( 1, 2, $E );
    my $sigma1 = $e_terms[0] ^ $e_terms[1];
    my $sigma0 = _term( 0, 1, $A );
    $sigma1 ^= $e_terms[2];
    $t1 += $choice;
    my @a_terms = _term( 0, 0, $A );
    my $a_xor_b = $A ^ $B;
    $t1 += $sigma1;
    $sigma0 = $a_terms[0] ^ $sigma0;
    push @a_terms, _term( 0, 2, $A );
    my $majority = $b_xor_c & $a_xor_b ^ $B;
    my $next_e   = $D + $t1;
    $sigma0 ^= $a_terms[1];
    $v->@* = ( $t1 + $majority + $sigma0, $A, $B, $C, $next_e, $E, $F, $G, $a_xor_b );
    return;
}

# Two more steps make each chain four long, not five, which pays where there are six ALUs. The new
# e is summed first, and the new a takes d out of it again. $v has no b ^ c.
sub shallow_round ( $v, $sum ) {
    my ( $A, $B, $C, $D, $E, $F, $G, $H ) = $v->@*;
    my $next_e  = $H + $sum;
    my $sigma0  = _term( 0, 0, $A );
    my $choice  = ( $F ^ $G ) & $E;
    my $b_xor_c = $B ^ $C;
    my @e_terms = map { _term( 1, $_, $E ) } 0, 1;
    my $next_a  = ~$b_xor_c & $B;
    my $sigma1  = $e_terms[0] ^ $e_terms[1] ^ _term( 1, 2, $E );
    my $a_term  = _term( 0, 1, $A );
    $next_e += $D;
    $choice ^= $G;
    $next_a -= $D;
    $next_e = $next_e + $choice + $sigma1;
    my $last_term = _term( 0, 2, $A );
    $sigma0 = $sigma0 ^ $a_term ^ $last_term;
    $next_a = $next_a + ( $b_xor_c & $A ) + $next_e + $sigma0;
    $v->@*  = ( $next_a, $A, $B, $C, $next_e, $E, $F, $G );
    return;
}

1;
