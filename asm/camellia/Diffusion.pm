# Camellia's P on slices of either kind, in few instructions.
package camellia::Diffusion;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm;
use camellia::Algebra qw(p_terms);

our @EXPORT_OK = qw(add_p);

# The orders in which the bytes are finished are those that measure best.
my @BINARY_ORDER  = ( 3, 6, 4, 5, 7, 2, 0, 1 );
my @TERNARY_ORDER = ( 3, 5, 7, 2, 4, 0, 6, 1 );

# These take their key before the S-boxes finish, which also spares vpternlog's two ports.
my @KEYED_EARLY = ( 3, 4, 6 );

# Networks for P, found by search. A sum is named by the bytes in it, and made of those listed.
my @BINARY_NETWORK = (
    [qw(0 6)],       [qw(1 7)],       [qw(2 4)],       [qw(3 5)],
    [qw(06 4)],      [qw(17 5)],      [qw(24 6)],      [qw(35 7)],
    [qw(157 06)],    [qw(246 17)],    [qw(357 24)],    [qw(046 35)],
    [qw(23457 046)], [qw(03456 157)], [qw(01567 246)], [qw(12467 357)],
);
my @TERNARY_NETWORK = ( [qw(0 1)], [qw(3 4 5)], [qw(1 2 6)], [qw(01 5 7)] );

sub _sum_name (@names) {
    my %count;
    $count{$_}++ for map { split //xms } @names;
    return join q{}, grep { ( $count{$_} // 0 ) % 2 } 0 .. 7;
}

sub _sums ( $network, @slices ) {
    my %sums = map { $_ => $slices[$_] } 0 .. 7;
    $sums{ _sum_name( $_->@* ) } = unfused( xor_all( @sums{ $_->@* } ) ) for $network->@*;
    return %sums;
}

# Two or three of @names that add up to $wanted.
sub _few_terms ( $wanted, @names ) {
    my %is_known = map { $_ => 1 } @names;
    my ($half) = grep { $is_known{ _sum_name( $wanted, $_ ) } } @names;
    return ( $half, _sum_name( $wanted, $half ) ) if defined $half;
    for my $one (@names) {
        for my $other (@names) {
            my $third = _sum_name( $wanted, $one, $other );
            return ( $one, $other, $third ) if $is_known{$third};
        }
    }
    croak "the network does not reach $wanted";
}

# For each byte, gives $take its number and the sum of P's output and $addend_of that number.
sub add_p ( $slices, $addend_of, $take ) {
    my %early = map { $_ => unfused( $addend_of->($_) ) } has('avx512') ? @KEYED_EARLY : ();
    my %sums  = _sums( has('avx512') ? \@TERNARY_NETWORK : \@BINARY_NETWORK, $slices->@* );
    my @names = sort { length $a <=> length $b || $a cmp $b } keys %sums;
    for my $byte ( has('avx512') ? @TERNARY_ORDER : @BINARY_ORDER ) {
        my $wanted = join q{}, p_terms($byte);
        my @terms  = has('avx512') ? _few_terms( $wanted, @names ) : $wanted;
        $take->(
            $byte,
            xor_all(
                $early{$byte} // $addend_of->($byte),
                @sums{ sort { length $a <=> length $b } @terms }
            )
        );
    }
    return;
}

1;
