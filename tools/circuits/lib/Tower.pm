package Tower;

# First circuits for S-boxes that are a reciprocal in GF(256) between affine maps. Over the subfield
# GF(16), 1/y = y^16 / y^17 costs three multiplications, of nine ANDs each, and one small
# reciprocal. Only the ANDs' operands are chosen here; linear algebra finds the XORs between them.

use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(reduce);
use LinearLayer;
use Netlist;

# $element_of maps the S-box's input to the field element whose reciprocal is taken.
sub new ( $class, $modulus, $element_of, $table ) {
    my @powers;
    for my $generator ( 2 .. 255 ) {
        @powers = ( 1, $generator );
        push @powers, multiply( $powers[-1], $generator, $modulus ) while $powers[-1] != 1;
        last if @powers == 256;
    }
    pop @powers;
    my @logarithms;
    @logarithms[@powers] = keys @powers;
    my @traces = map { trace( \@powers, $_, 8 ) } keys @powers;
    return bless {
        logarithms      => [ map { $logarithms[ $element_of->($_) ] } 0 .. 255 ],
        traces          => \@traces,
        subfield_traces => [ map { trace( \@powers, 17 * $_, 4 ) } 0 .. 14 ],
        table           => $table,
    }, $class;
}

sub multiply ( $x, $y, $modulus ) {
    my $product = 0;
    for my $bit ( reverse 0 .. 7 ) {
        $product = $product << 1 ^ ( $product & 0x80 ? $modulus : 0 ) ^ ( $y >> $bit & 1 ) * $x;
    }
    return $product;
}

sub trace ( $powers, $logarithm, $degree ) {
    return reduce { $a ^ $b } map { $powers->[ ( $logarithm << $_ ) % 255 ] } 0 .. $degree - 1;
}

sub truth_table (@bits) { return pack 'b*', join q{}, @bits }

# With g the generator, Tr(g^$scale * y), and the subfield's Tr(g^(17 * $scale) * y^(17 * $power)).
sub element_bit ( $self, $scale ) {
    return $self->{element_bits}[ $scale % 255 ]
        //= truth_table( map { defined ? $self->{traces}[ ( $_ + $scale ) % 255 ] : 0 }
            $self->{logarithms}->@* );
}

sub norm_bit ( $self, $scale, $power ) {
    return $self->{norm_bits}{$power}[ $scale % 15 ]
        //= truth_table(
        map { defined ? $self->{subfield_traces}[ ( $_ * $power + $scale ) % 15 ] : 0 }
            $self->{logarithms}->@* );
}

# Karatsuba's operands: GF(16) has five lines over GF(4), and any three of them will do.
sub random_lines () {
    my @lines = 0 .. 4;
    splice @lines, rand @lines, 1 for 1 .. 2;
    return map { ( $_, $_ + 5, $_ + 10 ) } @lines;
}

# One of the many ways to split the field, picked by rand().
sub random_netlist ($self) {
    my @scales = ( int rand 255 ) x 2;
    $scales[1] = int rand 255 while $scales[1] % 17 == $scales[0] % 17;
    my @lines  = random_lines();
    my @halves = map { $self->half( $_, @lines ) } @scales;

    my $layer  = LinearLayer->new(8);
    my @inputs = 0 .. 7;
    $layer->make( \@inputs, map {@$_} @halves );
    my @products = map { $layer->product( $halves[0][$_], $halves[1][$_] ) } keys @lines;

    my $norm_scale = int rand 15;
    my @norm       = map { $self->norm_bit( $norm_scale + $_, 1 ) } 0, 5, 1, 6;
    my @terms = ( $layer->make( [ @inputs, @products ], @norm ), cubic_terms( $layer, @norm ) );

    my $scale      = int rand 15;
    my @reciprocal = map { $self->norm_bit( $scale + $_, -1 ) } @lines;
    my @basis      = $layer->make( \@terms, @reciprocal[ 0, 1, 3, 4 ] );
    $layer->make( \@basis, @reciprocal );
    @products = ();
    for my $half (@halves) {
        push @products, map { $layer->product( $half->[$_], $reciprocal[$_] ) } keys @lines;
    }
    my @outputs;
    for my $bit ( 0 .. 7 ) {
        push @outputs, truth_table( map { $_ >> $bit & 1 } $self->{table}->@* );
    }
    return Netlist->new( 8, $layer->gates, [ $layer->make( \@products, @outputs ) ] );
}

# The products of two or three of the norm's bits, from which its reciprocal is a sum.
sub cubic_terms ( $layer, @norm ) {
    my @terms;
    for my $j ( 1 .. 3 ) {
        for my $i ( 0 .. $j - 1 ) {
            push @terms, $layer->product( @norm[ $i, $j ] ),
                map { $layer->product( $norm[$i] &. $norm[$j], $_ ) } @norm[ $j + 1 .. 3 ];
        }
    }
    return @terms;
}

sub half ( $self, $scale, @lines ) {
    return [ map { $self->element_bit( $scale + 17 * $_ ) } @lines ];
}

1;
