# Proves that arithmetic on limbs loses no bit. It follows the most that each scalar, or each 64-bit
# element of a vector, can hold, through the instructions as they were recorded. What it has no rule
# for can hold anything.
package PerlAsm::Bounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any max min reduce);

use PerlAsm::Recorder qw(current_function is_value is_memory fail);

our @EXPORT    = qw(exactly);
our @EXPORT_OK = qw(check_bounds);

my $ANYTHING    = ~0;
my $MOST_PASSES = 16;

# The instructions of $body must be shown not to overflow, nor to cut an operand short.
sub exactly : prototype(&) ($body) {
    require Math::BigInt;
    current_function()->{has_exact} = 1;
    local current_function()->{is_exact} = 1;
    return $body->();
}

sub _big ($number) { return Math::BigInt->new($number) }

# As a native integer.
sub _within ( $bits, $number, $node, $what = 'result' ) {
    fail( "the $what of $node->{mnemonic} may exceed $bits bits", $node->{exact} )
        if _big($number) >= _big(1) << $bits;
    return 0 + _big($number)->bstr;
}

sub _sum (@terms) {
    return reduce { $a + $b } _big(0), @terms;
}

sub _product ( $bits, $node, $one, $other ) {
    _within( $bits, $_, $node, 'operand' ) for $one, $other;
    return _big($one) * $other;
}

sub _halves ( $bits, $number ) {
    my $low_most = ( _big(1) << $bits ) - 1;
    return $number > $low_most ? $low_most : $number, $number >> $bits;
}

sub _for_each ( $names, $rule ) {
    return map { $_ => $rule } split q{ }, $names;
}

# Rules take the instruction and its operands' bounds. Names lack a leading v.
my %KEEPS_BITS = (
    _for_each(
        'mov movq movdqa movdqu movdqa64 movdqu64 movddup pbroadcastq punpcklqdq punpckhqdq',
        sub ( $, @most ) { max(@most) }
    ),
    _for_each( 'extracti128 extracti32x4 extracti64x4', sub ( $, $most, $ ) {$most} ),
    _for_each( 'and pand pandd pandq', sub ( $, @most ) { min(@most) } ),
    _for_each(
        'or por pord porq xor pxor pxord pxorq',
        sub ( $, @most ) { $ANYTHING >> 64 - length sprintf '%b', max( 0, @most ) }
    ),
    _for_each(
        'shr psrlq',
        sub ( $node, $most, $count ) { ref $node->{operands}[1] ? $most : $most >> $count }
    ),
);

# These apply only inside `exactly`, and give results of any size.
my %ARITHMETIC = (
    _for_each( 'add adc lea paddq', sub ( $, @most ) { _sum(@most) } ),
    _for_each( 'shl psllq',         sub ( $, $most, $count ) { _big($most) << min( $count, 64 ) } ),
    _for_each( 'mul mulx', sub ( $node, @most ) { _halves( 64, _product( 64, $node, @most ) ) } ),
    imul       => sub ( $node, @most ) { _product( 64, $node, @most ) },
    pmuludq    => sub ( $node, @most ) { _product( 32, $node, @most ) },
    pmadd52luq =>
        sub ( $node, $sum, @most ) { ( _halves( 52, _product( 52, $node, @most ) ) )[0] + $sum },
    pmadd52huq =>
        sub ( $node, $sum, @most ) { ( _halves( 52, _product( 52, $node, @most ) ) )[1] + $sum },
);

sub _bound_of ( $operand, $bounds ) {
    return $bounds->[ $operand->{id} ] // $ANYTHING if is_value($operand);
    return $operand->{most}            // $ANYTHING if is_memory($operand);
    return unpack 'Q', pack 'q', $operand;
}

# An address that is only computed counts as the terms of its sum.
sub _operand_bounds ( $node, $bounds ) {
    return map { _bound_of( $_, $bounds ) } $node->{operands}->@* if !$node->{address_only};

    my ( $base, $offset, $index, $scale ) = $node->{memory}->@{qw(base offset index scale)};
    return $ANYTHING if !$base;
    return map { _bound_of( $_, $bounds ) } $base, $offset, $index ? ($index) x $scale : ();
}

sub _rule_for ( $node, $name ) {
    my $is_plain = !$node->{mask} && !any { ref && ( $_->{bytes} || 8 ) < 8 } $node->{operands}->@*;
    return if !$is_plain;
    return $KEEPS_BITS{$name} // ( $node->{exact} && $ARITHMETIC{$name} );
}

# Returns the most that it carries into the next instruction, if that is one to take a carry.
sub _follow_instruction ( $node, $bounds, $carry, $may_carry ) {
    my $name = $node->{mnemonic} =~ s/\Av//xmsr;
    my @most = _operand_bounds( $node, $bounds );
    if ( $node->{writes} ) {
        fail( 'a stored value may exceed what its place promises', $node->{where} )
            if $most[1] > $most[0];
        return 0;
    }
    return 1 if !$node->{result};

    my $rule = _rule_for( $node, $name );
    fail( "nothing shows that $node->{mnemonic} is exact", $node->{exact} )
        if $node->{exact} && !$rule;
    return 1 if !$rule;

    my ( $result, $high ) = $rule->( $node, @most, $name eq 'adc' ? $carry : () );
    ( $result, $carry ) = $may_carry ? _halves( 64, _big($result) ) : ( $result, 0 );
    $bounds->[ $node->{result}{id} ] = ref $result ? _within( 64, $result, $node ) : $result;
    $bounds->[ $node->{high}{id} ]   = _within( 64, $high, $node ) if defined $high;
    return $carry;
}

# Returns whether any variable's bound rose.
sub _raise ( $bounds, $variables, $sources ) {
    my @most  = map  { $bounds->[$_] // $ANYTHING } $sources->@*;
    my @risen = grep { $most[$_] > ( $bounds->[ $variables->[$_] ] // -1 ) } keys @most;
    $bounds->[ $variables->[$_] ] = $most[$_] for @risen;
    return scalar @risen;
}

my %FOLLOW = (
    loop => sub ( $node, $bounds ) {
        _raise( $bounds, $node->@{qw(variables initial)} );
        for ( 1 .. $MOST_PASSES ) {
            _follow_block( $node->{body}, $bounds );
            return if !_raise( $bounds, $node->@{qw(variables updated)} );
        }
        fail( 'a value grows with every pass of a loop', current_function()->{where} );
    },
    branch => sub ( $node, $bounds ) {
        for my $arm ( $node->{arms}->@* ) {
            _follow_block( $arm->{body}, $bounds );
            _raise( $bounds, $node->{variables}, $arm->{updated} );
        }
    },
    call => sub (@) { },
);

sub _follow_block ( $nodes, $bounds ) {
    my $carry;
    for my $i ( keys $nodes->@* ) {
        my ( $node, $next ) = ( $nodes->[$i], $nodes->[ $i + 1 ] );
        if ( $node->{kind} ) {
            $FOLLOW{ $node->{kind} }->( $node, $bounds );
            next;
        }
        my $may_carry = $next && ( $next->{mnemonic} // q{} ) eq 'adc';
        $carry = _follow_instruction( $node, $bounds, $carry, $may_carry );
    }
    return;
}

sub check_bounds ($function) {
    my $constants = $function->{constant_values} // {};
    my @bounds;
    $bounds[ $constants->{$_}{id} ] = max( unpack 'Q<*', $_ ) for keys $constants->%*;
    return _follow_block( $function->{nodes}, \@bounds );
}

1;
