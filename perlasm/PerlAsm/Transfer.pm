# Moving data: loads, stores, constants, broadcasts, and crossings between lanes and classes.
package PerlAsm::Transfer;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm::Memory   qw(table);
use PerlAsm::Recorder qw(current_function new_value record_instruction is_value is_memory fail);
use PerlAsm::Target   qw(has width at_width require_feature require_width);

our @EXPORT = qw(
    load store load_masked store_masked constant byte_constant zero broadcast widen copy
    insert_lane extract_lane insert_element extract_element to_vector to_mask join_lanes
);

my %SUFFIX = ( 1 => 'b', 2 => 'w', 4 => 'd', 8 => 'q' );

sub _vex ($mnemonic) { return has('avx') ? "v$mnemonic" : $mnemonic }

sub _unaligned_move () { return has('avx512') ? 'vmovdqu64' : _vex('movdqu') }
sub _register_move ()  { return has('avx512') ? 'vmovdqa64' : _vex('movdqa') }

sub _vector_from ( $mnemonic, $bytes, $operands, %more ) {
    require_width( $bytes, $mnemonic );
    return record_instruction(
        mnemonic => $mnemonic,
        result   => new_value( 'vector', $bytes ),
        operands => $operands,
        %more
    );
}

sub _write ( $mnemonic, $operands, %more ) {
    record_instruction(
        mnemonic => $mnemonic,
        operands => $operands,
        effect   => 1,
        writes   => 1,
        %more
    );
    return;
}

# A vector from memory. 4 or 8 bytes are zero-extended to 16.
sub load ( $memory, $bytes = width() ) {
    return $memory if is_value($memory);
    if ( my $element = $memory->{splat} ) {
        return at_width( $bytes, sub { broadcast( $memory->sized($element), $element ) } );
    }
    my $mnemonic = $bytes < 16 ? _vex("mov$SUFFIX{$bytes}") : _unaligned_move();
    return _vector_from( $mnemonic, max( 16, $bytes ), [ $memory->sized($bytes) ] );
}

# Stores the low $bytes of a value of any class.
sub store ( $memory, $value, $bytes = $value->bytes ) {
    my $to = $memory->sized($bytes);
    return _write( 'mov', [ $to, $value->as($bytes) ] )          if $value->{class} eq 'scalar';
    return _write( "kmov$SUFFIX{$bytes}",      [ $to, $value ] ) if $value->{class} eq 'mask';
    return _write( _unaligned_move(),          [ $to, $value->as($bytes) ] ) if $bytes >= 16;
    return _write( _vex("mov$SUFFIX{$bytes}"), [ $to, $value->as(16) ] );
}

sub _masked_move ($element) {
    require_feature( 'avx512', 'a masked move' );
    return sprintf 'vmovdqu%d', 8 * $element;
}

# Touches only the elements that the mask selects; the others are zero. For the end of a
# buffer, use PerlAsm::Leading.
sub load_masked ( $memory, $mask, $element = 1 ) {
    return _vector_from(
        _masked_move($element), width(), [ $memory->sized( width() ) ],
        mask    => $mask,
        zeroing => 1
    );
}

sub store_masked ( $memory, $value, $mask, $element = 1 ) {
    return _write( _masked_move($element), [ $memory->sized( $value->bytes ), $value ],
        mask => $mask );
}

# A vector of $pattern repeated. It is loaded where that pays, and read from memory elsewhere.
sub constant ($pattern) {
    my $function = current_function();
    my $bytes    = max( width(), length $pattern );
    fail('a constant must fill a vector evenly') if !length $pattern || $bytes % length $pattern;
    my $data = substr $pattern x ( $bytes / length $pattern ), 0, width();
    return $function->{constant_values}{$data} //= do {
        my $value = new_value( 'vector', width() );
        $function->{constants}{ $value->{id} } = table($data);
        $value;
    };
}

sub byte_constant (@bytes) { return constant( pack 'C*', @bytes ) }

sub zero ( $bytes = width() ) {
    return _vector_from( has('avx512') ? 'vpxord' : _vex('pxor'), $bytes, [], idiom => 1 );
}

sub _broadcast_lane ($source) {
    my $bytes = width();
    if ( is_memory($source) ) {
        return load( $source->sized(16), 16 ) if $bytes == 16;
        return _vector_from( has('avx512') ? 'vbroadcasti32x4' : 'vbroadcasti128',
            $bytes, [ $source->sized(16) ] );
    }
    return $source->as(16) if $bytes == 16;
    my $wide = $source->bytes >= $bytes ? $source->as($bytes) : widen( $source->as(16), $bytes );
    return insert_lane( $wide, $source->as(16), 1 ) if $bytes == 32;
    return _vector_from( 'vshufi32x4', $bytes, [ $wide, $wide, 0 ] );
}

# Before AVX2 an element reaches the others by shuffles.
sub _broadcast_by_shuffle ( $source, $element ) {
    if ( is_memory($source) ) {
        return _vector_from( $element == 4 ? 'vbroadcastss' : 'vmovddup', 16, [$source] )
            if has('avx') && $element >= 4;
        $source
            = $element >= 4
            ? load( $source, $element )
            : to_vector( PerlAsm::Scalar::load_scalar( $source, $element ) );
    }
    return PerlAsm::Vector::pshufd( $source, $element == 8 ? 0x44 : 0 ) if $element >= 4;
    return PerlAsm::Vector::pshufb( $source, byte_constant( 0 .. $element - 1 ) )
        if has('ssse3');
    $source = PerlAsm::Vector::punpcklbw( $source, $source ) if $element == 1;
    return PerlAsm::Vector::pshufd( PerlAsm::Vector::pshuflw( $source, 0 ), 0 );
}

# The low $element bytes (1 to 16) of memory, a vector or a scalar, in every element.
sub broadcast ( $source, $element ) {
    return _broadcast_lane($source) if $element == 16;
    if ( is_memory($source) ) {
        $source = $source->sized($element);
    }
    elsif ( $source->{class} eq 'vector' ) {
        $source = $source->as(16);
    }
    else {
        $source = $source->as( max( 4, $element ) );
        $source = to_vector($source) if !has('avx512');
    }
    return _broadcast_by_shuffle( $source, $element ) if !has('avx2');
    return _vector_from( "vpbroadcast$SUFFIX{$element}", width(), [$source] );
}

# Zero-extends a vector.
sub widen ( $value, $bytes = width() ) {
    return $value if $bytes == $value->bytes;
    return _vector_from( _register_move(), $bytes, [$value], result_bytes => $value->bytes );
}

# %more adds to the instruction that PerlAsm::Recorder describes, such as a result_limit.
sub copy ( $value, %more ) {
    my %mnemonic = ( vector => _register_move(), scalar => 'mov', mask => 'kmovq' );
    return record_instruction(
        mnemonic => $mnemonic{ $value->{class} },
        result   => new_value( $value->{class}, $value->bytes ),
        operands => [$value],
        %more
    );
}

sub _lane_suffix ($bytes) { return !has('avx512') ? '128' : $bytes == 16 ? '32x4' : '64x4' }

# Replaces a part of a vector with a narrower vector, or with 16 bytes of memory.
sub insert_lane ( $value, $part, $index ) {
    $part = $part->sized(16) if is_memory($part);
    return _vector_from(
        'vinserti' . _lane_suffix( $part->{bytes} ),
        $value->bytes, [ $value, $part, $index ],
        fold => 1
    );
}

# Two 16-byte vectors as one of 32. Whatever lies above $low is replaced, so it needs no widening.
sub join_lanes ( $low, $high ) {
    return insert_lane( PerlAsm::Value->new( $low->{id}, 'vector', 32 ), $high->as(16), 1 );
}

sub extract_lane ( $value, $index, $bytes = 16 ) {
    return $value->as($bytes) if $index == 0;
    return _vector_from( 'vextracti' . _lane_suffix($bytes), $bytes, [ $value, $index ] );
}

# Replaces an element of a 16-byte vector with a scalar or with memory.
sub insert_element ( $value, $source, $index, $element ) {
    require_feature( 'avx', "pinsr$SUFFIX{$element}" ) if $element != 2;
    $source = is_memory($source) ? $source->sized($element) : $source->as( max( 4, $element ) );
    return _vector_from(
        _vex("pinsr$SUFFIX{$element}"),
        16,
        [ $value->as(16), $source, $index ],
        tied => !has('avx')
    );
}

# An element of a vector's low 16 bytes, as a zero-extended scalar.
sub extract_element ( $value, $index, $element ) {
    my $is_move = $index == 0 && $element >= 4;
    require_feature( 'avx', "pextr$SUFFIX{$element}" ) if !$is_move && $element != 2;
    return record_instruction(
        mnemonic => _vex( ( $is_move ? 'mov' : 'pextr' ) . $SUFFIX{$element} ),
        result   => new_value( 'scalar', max( 4, $element ) ),
        operands => [ $value->as(16), $is_move ? () : $index ],
    );
}

sub to_vector ($scalar) {
    return _vector_from( _vex("mov$SUFFIX{ $scalar->bytes }"), 16, [$scalar] );
}

# From a scalar, or from 8 bytes of memory.
sub to_mask ($source) {
    require_feature( 'avx512', 'a mask' );
    return record_instruction(
        mnemonic => 'kmovq',
        result   => new_value( 'mask', 8 ),
        operands => [ is_memory($source) ? $source->sized(8) : $source->as(8) ]
    );
}

1;
