# Instructions on general registers. An operation has the size of its first value; one of
# 4 bytes clears the upper half, and a narrower one keeps the rest of its first operand.
package PerlAsm::Scalar;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Condition;
use PerlAsm::Recorder  qw(current_function new_value record_instruction is_value is_memory fail);
use PerlAsm::Registers qw(register_set);
use PerlAsm::Target    qw(has);

our @EXPORT = qw(
    scalar_constant load_scalar address_of zero_extend high_byte byte_of rotate_left rotate_right
    shift_right_signed swap_bytes low_bits no_bits select_if add_wide wide_multiplier trailing_zeros
);

my %COMMUTES   = map { $_ => 1 } qw(add and or xor imul);
my %BMI2_SHIFT = ( shl => 'shlx', shr => 'shrx', sar => 'sarx' );
my %IS_SHIFT   = map { $_ => 1 } qw(shl shr sar rol ror);

sub _scalar_from ( $mnemonic, $bytes, $operands, %more ) {
    return record_instruction(
        mnemonic => $mnemonic,
        result   => new_value( 'scalar', $bytes ),
        operands => $operands,
        %more
    );
}

sub scalar_constant ( $number, $bytes = 8 ) {
    my $is_short = $number >= 0 && $number < 2**32;
    return _scalar_from( 'mov', $is_short ? 4 : 8, [$number] )->as($bytes);
}

# Fewer than 4 bytes are zero-extended to 4.
sub load_scalar ( $memory, $bytes = 8 ) {
    return _scalar_from( $bytes < 4 ? ( 'movzx', 4 ) : ( 'mov', $bytes ),
        [ $memory->sized($bytes) ] );
}

# lea: it reads no memory, so a secret may take part.
sub address_of ( $memory, $bytes = 8 ) {
    return _scalar_from( 'lea', $bytes, [ $memory->sized(0) ], address_only => 1 );
}

sub _fit ( $operand, $bytes ) {
    return $operand->as($bytes)    if is_value($operand);
    return $operand->sized($bytes) if is_memory($operand);
    return $operand                if $bytes < 8 || $operand >= -2**31 && $operand < 2**31;
    return scalar_constant($operand);
}

sub _shift ( $mnemonic, $value, $count ) {
    my $bytes = $value->bytes;
    if ( !ref $count ) {
        return $value if $count == 0;
        return _scalar_from( $mnemonic, $bytes, [ $value, $count ], tied => 1 );
    }
    if ( has('bmi2') && $BMI2_SHIFT{$mnemonic} && $bytes >= 4 ) {
        return _scalar_from( $BMI2_SHIFT{$mnemonic}, $bytes, [ $value, $count->as($bytes) ],
            fold => 0 );
    }
    return _scalar_from(
        $mnemonic, $bytes, [ $value, $count->as(1) ],
        tied   => 1,
        limits => [ 0, register_set('rcx') ]
    );
}

sub _and_not ( $one, $other ) {
    ( $one, $other ) = ( $other, $one ) if ref $other && $other->{complement_of};
    return if !$one->{complement_of} || !ref $other || !has('bmi2') || $one->bytes < 4;
    return _scalar_from( 'andn', $one->bytes, [ $one->{complement_of}, $other ], fold => 1 );
}

# What Perl's binary operators record.
sub scalar_operation ( $mnemonic, $one, $other ) {
    if ( !is_value($one) ) {
        return scalar_operation( $mnemonic, $other, $one ) if $COMMUTES{$mnemonic};
        $one
            = ref $one
            ? load_scalar( $one, $other->bytes )
            : scalar_constant( $one, $other->bytes );
    }
    return _shift( $mnemonic, $one, $other ) if $IS_SHIFT{$mnemonic};
    fail("$mnemonic mixes a scalar with another class")
        if is_value($other) && !$other->is_scalar;

    my $bytes = $one->bytes;
    ( $mnemonic, $other ) = ( 'add', -$other ) if $mnemonic eq 'sub' && !ref $other;
    $other = _fit( $other, $bytes );
    if ( $mnemonic eq 'and' && ( my $fused = _and_not( $one, $other ) ) ) {
        return $fused;
    }
    return _scalar_from( 'imul', $bytes, [ $one, $other ] ) if $mnemonic eq 'imul' && !ref $other;
    return _scalar_from(
        $mnemonic, $bytes, [ $one, $other ],
        tied     => 1,
        fold     => 1,
        commutes => $COMMUTES{$mnemonic} && $bytes >= 4,
        or_lea   => $mnemonic eq 'add'   && $bytes >= 4,
    );
}

sub scalar_not ($value) {
    my $result = _scalar_from( 'not', $value->bytes, [$value], tied => 1 );
    $result->{complement_of} = $value;
    return $result;
}

sub negate     ($value) { return _scalar_from( 'neg',   $value->bytes, [$value], tied => 1 ) }
sub swap_bytes ($value) { return _scalar_from( 'bswap', $value->bytes, [$value], tied => 1 ) }

sub shift_right_signed ( $value, $count ) { return _shift( 'sar', $value, $count ) }

sub rotate_right ( $value, $count ) {
    return _shift( 'ror', $value, $count ) if ref $count;
    $count %= 8 * $value->bytes;
    return _shift( 'ror', $value, $count ) if !has('bmi2') || $value->bytes < 4 || $count == 0;
    return _scalar_from( 'rorx', $value->bytes, [ $value, $count ], fold => 0 );
}

sub rotate_left ( $value, $count ) {
    return ref $count ? _shift( 'rol', $value, $count ) : rotate_right( $value, -$count );
}

# The low 1, 2 or 4 bytes.
sub zero_extend ( $value, $bytes ) {
    return _scalar_from( $bytes < 4 ? 'movzx' : 'mov', 4, [ $value->as($bytes) ], fold => 0 );
}

# Bits 8 to 15, by way of ah, bh, ch or dh, which no instruction with a REX prefix can name.
sub high_byte ($value) {
    return _scalar_from(
        'movzx', 4, [ $value->as(1) ],
        high_byte    => 1,
        limits       => [ register_set(qw(rax rbx rcx rdx)) ],
        result_limit => register_set(qw(rax rbx rcx rdx rsi rdi rbp)),
    );
}

# Byte $index, counted from the least significant, without tying up particular registers.
sub byte_of ( $value, $index ) {
    return zero_extend( $value, 1 )        if $index == 0;
    return ( $value >> 8 * $index )->as(4) if $index == $value->bytes - 1;
    return zero_extend( rotate_right( $value, 8 * $index ), 1 );
}

# 2**$count - 1, for a count below 64.
sub low_bits ($count) {
    return _scalar_from( 'bts', 8, [ scalar_constant(0), $count->as(8) ], tied => 1 ) - 1;
}

# Of a value that is not zero.
sub trailing_zeros ($value) { return _scalar_from( 'bsf', $value->bytes, [$value] ) }

sub no_bits ( $value, $bits ) { return PerlAsm::Condition->new( 'test', 'e', $value, $bits ) }

# Chooses without a branch, so the condition may be secret.
sub select_if ( $condition, @choices ) {
    my ($bytes) = ( ( map { is_value($_) ? $_->bytes : () } @choices ), 8 );
    my ( $if_so, $if_not )
        = map { ref $_ ? $_->as($bytes) : scalar_constant( $_, $bytes ) } @choices;
    my $code = $condition->record_flags;
    return _scalar_from(
        "cmov$code", $bytes, [ $if_not, $if_so ],
        tied  => 1,
        fold  => 1,
        glued => 1
    );
}

# The sum of two numbers, each given as a list of 64-bit words with the lowest first.
sub add_wide ( $one, $other ) {
    my @addends = map { _fit( $_, 8 ) } $other->@*;
    return map {
        _scalar_from(
            $_ ? 'adc' : 'add', 8, [ $one->[$_], $addends[$_] ],
            tied     => 1,
            fold     => 1,
            commutes => 1,
            glued    => $_ > 0,
            effect   => $_ < $#addends
        )
    } keys @addends;
}

# A sub that multiplies this 64-bit value by another, and gives (low, high).
sub wide_multiplier ($common) {
    my ( $rax, $rdx ) = map { register_set($_) } qw(rax rdx);
    my $implied = has('bmi2') ? $rdx : $rax;
    my %fixed   = has('bmi2') ? ()   : ( result_limit => $rax, high_limit => $rdx );
    my $copy;

    current_function()->{contested} |= $implied | $rdx;
    return sub ($factor) {
        my %node = ( %fixed, high => new_value( 'scalar', 8 ), fold => 1, limits => [$implied] );
        $copy = _scalar_from( 'mov', 8, [$common], fold => 0, result_limit => $implied )
            if !$copy || %fixed;
        return _scalar_from( %fixed ? 'mul' : 'mulx', 8, [ $copy, $factor ], %node ), $node{high};
    };
}

1;
