# Sums of mapped bytes, for a half of Camellia that lies in a qword.
package camellia::Mixing;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm;
use bytewise::Maps qw(xor_tree);

our @EXPORT_OK = qw(mix mix_into place_of);

# Where a half's byte is in a qword.
sub place_of ($byte) { return 7 - $byte }

# A half made of sums of mapped bytes. Each term is [byte, place, map]: it adds to that byte what
# $mapper makes of that place under that map. Returns vectors whose sum is the half.
#
# A vector has room for the half twice. Where a byte has several terms under one map, each copy
# gathers one of them. $copies can `arrange` two lists of eight as sixteen, and `fold` the second
# copy onto the first.
sub mix_into ( $copies, $mapper, @terms ) {
    my ( @maps, %places );
    for my $term (@terms) {
        my ( $byte, $place, $map ) = $term->@*;
        push @maps,                                   $map if !$places{"@$map"};
        push $places{"@$map"}[ place_of($byte) ]->@*, $place;
    }
    my $depth_of = sub ($map) {
        max map { 0 + ( $_ // [] )->@* } $places{"@$map"}->@*;
    };
    my $is_split = grep { $depth_of->($_) > 1 } @maps;

    @maps = sort { $depth_of->($b) <=> $depth_of->($a) } @maps;
    my @mapped = map { $mapper->($_) } @maps;
    my @gathered;
    for my $map (@maps) {
        my $mapped = shift @mapped;
        my $layer  = sub ($n) {
            [ map { $places{"@$map"}[$_][$n] // 0x80 } 0 .. 7 ];
        };
        for my $n ( grep { $_ % 2 == 0 } 0 .. $depth_of->($map) - 1 ) {
            my @order = $copies->{arrange}->( $layer->($n), $layer->( $n + !!$is_split ) );
            push @gathered, pshufb( $mapped, byte_constant(@order) );
        }
    }
    my $sum = xor_tree(@gathered);
    return $is_split ? ( $sum, $copies->{fold}->($sum) ) : $sum;
}

my %QWORDS = (
    arrange => sub ( $one, $other ) { ( $one->@*, $other->@* ) },
    fold    => sub ($sum) { pshufd( $sum, 0x4e ) },
);

# The same, with the half in both qwords.
sub mix (@how) { return mix_into( \%QWORDS, @how ) }

1;
