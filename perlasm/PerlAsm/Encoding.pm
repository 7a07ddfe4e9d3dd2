# Fits a three-operand vector instruction to the kernel's target: SSE, AVX or AVX-512.
package PerlAsm::Encoding;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first);

use PerlAsm::Recorder
    qw(current_function new_value record_instruction is_value is_memory source_line fail);
use PerlAsm::Registers qw(register_set);
use PerlAsm::Target    qw(has width require_feature require_width);
use PerlAsm::Transfer  qw(load);

our @EXPORT_OK = qw(encode);

my $VEX_REGISTERS = register_set( map {"xmm$_"} 0 .. 15 );
my %LAST_SOURCE   = ( unary => 0, shift => 0, binary => 1, ternary => 2 );

sub _is_vector ($operand) { return is_value($operand) && $operand->{class} eq 'vector' }

sub _is_constant ($operand) {
    return is_value($operand) && current_function()->{constants}{ $operand->{id} };
}

# Constants repeat, so they fit any narrower instruction; the other operands set its size.
sub _size_of (@operands) {
    my $sized = first { _is_vector($_) && !_is_constant($_) } @operands;
    return $sized ? $sized->bytes : width();
}

sub _check_target ( $traits, $bytes ) {
    my $name = $traits->{name};
    require_feature( $traits->{needs}, $name );
    require_width( $bytes, $name );
    fail("$name has no form for $bytes bytes") if $traits->{opcode} && $bytes != 32;
    return                                     if $bytes == 16;
    require_feature( $traits->{wide}, "$name on $bytes bytes" ) if $traits->{wide};
    fail("$name has no form for $bytes bytes")
        if $traits->{narrow} || $bytes == 64 && $traits->{encoding};
    return;
}

# An instruction can read memory itself unless SSE would fault on its alignment, it cannot make
# the broadcast, or a mask would hide which bytes it touches.
sub _memory_operand ( $memory, $bytes, $traits, $how ) {
    my $splat = ( $memory->{splat} // $bytes ) == $bytes ? 0 : $memory->{splat};
    return load( $memory, $bytes ) if $how->{mask} || $how->{is_sse} && !$memory->is_aligned;
    return $memory->sized($bytes)  if !$splat;
    return $memory                 if has('avx512') && $splat == ( $traits->{element} // 0 );
    return load( $memory, $bytes );
}

# A shift's count, for one, is 16 bytes at any width.
sub _is_always_narrow ( $traits, $index ) {
    return $index == 1 if $traits->{form} eq 'shift';
    return $traits->{last_is_narrow} && $index == $LAST_SOURCE{ $traits->{form} };
}

sub _fit_operands ( $traits, $bytes, $how, @operands ) {
    my $fold = $how->{fold};
    @operands[ 0, 1 ] = @operands[ 1, 0 ]
        if $traits->{commutes} && is_memory( $operands[0] ) && !is_memory( $operands[1] );
    for my $i ( keys @operands ) {
        my $operand   = $operands[$i];
        my $is_narrow = _is_always_narrow( $traits, $i );
        if ( is_memory($operand) ) {
            $operands[$i]
                = $i == ( $fold // -1 )
                ? _memory_operand( $operand, $bytes, $traits, $how )
                : load( $operand, $is_narrow ? 16 : $bytes );
        }
        elsif ( _is_vector($operand) ) {
            fail("$traits->{name} mixes vector sizes")
                if $operand->bytes != $bytes && !$is_narrow && !_is_constant($operand);
            $operands[$i] = $operand->as( $is_narrow ? 16 : $bytes );
        }
    }
    return @operands;
}

sub _mnemonic ( $traits, $is_sse ) {
    return $traits->{evex_name} if $traits->{evex_name} && has('avx512');
    return $is_sse || $traits->{name} =~ /\Av/xms ? $traits->{name} : "v$traits->{name}";
}

sub _apply_limits ( $node, $traits ) {
    my $vex_only = $traits->{encoding} || $traits->{wide} && !has( $traits->{wide} );
    if ( $vex_only && has('avx512') ) {
        current_function()->{contested} |= $VEX_REGISTERS;    # other values then start above them
        $node->{limits} = [ map { _is_vector($_) ? $VEX_REGISTERS : 0 } $node->{operands}->@* ];
        $node->{result_limit} = $VEX_REGISTERS if _is_vector( $node->{result} );
    }
    $node->{limits}[2] = register_set('xmm0') if $traits->{third_in_xmm0};
    return;
}

# Unselected elements come from `merge`, or are zero. A ternary form keeps its first operand's;
# a blend and a comparison take the mask as one more input.
sub _apply_mask ( $node, $traits, $options ) {
    require_feature( 'avx512', 'a mask' );
    $node->{mask} = $options->{mask};
    return if $traits->{form} eq 'ternary';
    if ( $options->{merge} ) {
        unshift $node->{operands}->@*, $options->{merge};
        $node->{fold}++ if defined $node->{fold};
        $node->@{qw(tied commutes)} = ( 1, 0 );
    }
    else {
        $node->{zeroing} = !$traits->{result} && $traits->{name} !~ /blend/xms;
    }
    return;
}

sub _new_result ( $traits, $bytes ) {
    my $class = $traits->{result} // 'vector';
    return new_value( $class, { vector => $bytes, scalar => 4, mask => 8 }->{$class} );
}

# Records one instruction and returns its result. Options may follow the operands, in a hash.
sub encode ( $traits, @operands ) {
    my $options = ref $operands[-1] eq 'HASH' ? pop @operands : {};
    my $bytes   = _size_of(@operands);
    my $form    = $traits->{form};
    my %how     = (
        is_sse => !has('avx')          || ( $traits->{encoding} // q{} ) eq 'legacy',
        fold   => $traits->{no_memory} || $form eq 'shift' ? undef : $LAST_SOURCE{$form},
        mask   => $options->{mask},
    );
    _check_target( $traits, $bytes );
    @operands = _fit_operands( $traits, $bytes, \%how, @operands );

    my %node = (
        mnemonic => _mnemonic( $traits, $how{is_sse} ),
        result   => _new_result( $traits, $bytes ),
        operands => \@operands,
        opcode   => $traits->{opcode},
        tied     => $form eq 'ternary' || $traits->{opcode} || $how{is_sse} && $form ne 'unary',
        fold     => $how{fold},
        commutes => $traits->{commutes},
        $traits->{variable_time}
        ? ( variable_time => $traits->{name}, where => source_line() )
        : (),
        $options->{mask} ? () : ( gate => $traits->{gate} ),
    );
    _apply_limits( \%node, $traits );
    _apply_mask( \%node, $traits, $options ) if $options->{mask};
    return record_instruction(%node);
}

1;
