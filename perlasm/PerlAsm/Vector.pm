# Vector arithmetic: a function for each row of PerlAsm::Instructions, and Boolean logic.
package PerlAsm::Vector;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first reduce);
use Symbol     qw(qualify_to_ref);

use PerlAsm::Encoding     qw(encode);
use PerlAsm::Instructions qw(vector_instructions);
use PerlAsm::Recorder     qw(current_function new_value record_instruction is_value is_memory);
use PerlAsm::Target       qw(has at_width);
use PerlAsm::Transfer     qw(constant byte_constant load);

our @EXPORT = (
    sort( keys vector_instructions()->%* ),
    qw(and_not xor_all ternary select_bits unfused),
    qw(rotate_lanes_left swap_lane_bytes shift_mask_right),
);

for my $traits ( values vector_instructions()->%* ) {
    *{ qualify_to_ref( $traits->{name} ) } = sub (@operands) { encode( $traits, @operands ) };
}

# Truth tables are in vpternlog's convention, over the inputs 0xf0, 0xcc and 0xaa.
my %TABLE_OF = ( xor => 0x3c, and => 0xc0, or => 0xfc, andn => 0x0c );

# Logic has no element size, so it takes that of the broadcast it is asked to make.
sub _element_of (@operands) {
    return ( first { is_memory($_) && ( $_->{splat} // 0 ) == 8 } @operands ) ? 8 : 4;
}

sub _gate ( $gate, @operands ) {
    if ( is_value( $operands[0] ) && $operands[0]{class} eq 'mask' ) {
        return record_instruction(
            mnemonic => "k${gate}q",
            result   => new_value( 'mask', 8 ),
            operands => \@operands
        );
    }
    my $element = _element_of(@operands);
    my %traits  = (
        name      => "p$gate",
        evex_name => "vp$gate" . ( $element == 8 ? 'q' : 'd' ),
        form      => 'binary',
        needs     => 'sse2',
        element   => $element,
        commutes  => $gate ne 'andn',
        gate      => $TABLE_OF{$gate},
    );
    return encode( \%traits, @operands );
}

sub logic ( $gate, $one, $other ) {
    if ( $gate eq 'and' ) {
        return _gate( 'andn', $one->{complement_of},   $other ) if $one->{complement_of};
        return _gate( 'andn', $other->{complement_of}, $one )   if $other->{complement_of};
    }
    return _gate( $gate, $one, $other );
}

sub logic_not ($operand) {
    my $value = is_memory($operand) ? load($operand) : $operand;
    my $result;
    if ( $value->{class} eq 'mask' ) {
        $result = record_instruction(
            mnemonic => 'knotq',
            result   => new_value( 'mask', 8 ),
            operands => [$value]
        );
    }
    else {
        $result = _gate( 'xor', $value, at_width( $value->bytes, sub { constant("\xff") } ) );
        current_function()->{nodes}[-1]->@{qw(gate gate_inputs)} = ( 0x0f, [$value] );
    }
    $result->{complement_of} = $value;
    return $result;
}

# ~$inverted & $other, for vectors, masks and scalars.
sub and_not ( $inverted, $other ) {
    return ~$inverted & $other if is_value($inverted) && $inverted->is_scalar;
    return _gate( 'andn', $inverted, $other );
}

sub xor_all (@operands) {
    return reduce { $a ^ $b } @operands;
}

# One vpternlog.
sub ternary ( $table, @operands ) {
    my $element = _element_of(@operands);
    my %traits  = (
        name    => $element == 8 ? 'vpternlogq' : 'vpternlogd',
        form    => 'ternary',
        needs   => 'avx512',
        element => $element,
        gate    => $table,
    );
    return encode( \%traits, @operands, $table );
}

# For each bit, with AVX-512.
sub select_bits ( $chooser, $if_set, $if_clear ) {
    return ternary( 0xe4, $if_set, $if_clear, $chooser );
}

# Keeps a gate's result from being fused into the gate that reads it. Memory passes through.
sub unfused ($value) {
    current_function()->{unfused}{ $value->{id} } = 1 if defined $value->{id};
    return $value;
}

my %SHIFTS = (
    2 => [ \&psllw, \&psrlw, \&paddw ],
    4 => [ \&pslld, \&psrld, \&paddd ],
    8 => [ \&psllq, \&psrlq, \&paddq ],
);

# Rotates each element of $element bytes by a fixed count, in the fewest instructions.
sub rotate_lanes_left ( $value, $count, $element = 4 ) {
    my $bits = 8 * $element;
    $count %= $bits;
    return $value                            if $count == 0;
    return vprold( $value, $count )          if $element == 4 && has('avx512');
    return vprolq( $value, $count )          if $element == 8 && has('avx512');
    return vpshldw( $value, $value, $count ) if $element == 2 && has('vbmi');
    if ( $count % 8 == 0 && has('ssse3') ) {
        my @from = map { $_ - $_ % $element + ( $_ - $count / 8 ) % $element } 0 .. 15;
        return pshufb( $value, at_width( $value->bytes, sub { byte_constant(@from) } ) );
    }
    my ( $up, $down, $add ) = $SHIFTS{$element}->@*;
    return $add->( $value, $value ) | $down->( $value, $bits - 1 ) if $count == 1;
    return $down->( $value, $bits - $count ) | $up->( $value, $count );
}

# Reverses the bytes of each element of $element bytes: 4 or 8, or with SSSE3 any power of two.
sub swap_lane_bytes ( $operand, $element ) {
    return pshufb( $operand, byte_constant( map { $_ ^ $element - 1 } 0 .. 15 ) )
        if has('ssse3');
    my $order = { 4 => 0xb1, 8 => 0x1b }->{$element};
    return rotate_lanes_left( pshufhw( pshuflw( $operand, $order ), $order ), 8, 2 );
}

sub shift_mask_right ( $mask, $count ) {
    return record_instruction(
        mnemonic => 'kshiftrq',
        result   => new_value( 'mask', 8 ),
        operands => [ $mask, $count ]
    );
}

1;
