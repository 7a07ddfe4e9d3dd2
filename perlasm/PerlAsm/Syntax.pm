# Spells instructions in Intel syntax, once their values have registers.
package PerlAsm::Syntax;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(first);

use PerlAsm::MachineCode qw(machine_code);
use PerlAsm::Recorder    qw(is_value is_memory);
use PerlAsm::Registers   qw(register_name high_byte_name);

our @EXPORT_OK = qw(pointer_to memory_text operand_texts instruction_text product_text);

my %SIZE_NAME = (
    1  => 'byte',
    2  => 'word',
    4  => 'dword',
    8  => 'qword',
    16 => 'xmmword',
    32 => 'ymmword',
    64 => 'zmmword'
);

sub pointer_to ( $bytes, $base, $offset ) {
    my $address = $offset > 0 ? "[$base+$offset]" : $offset < 0 ? "[$base$offset]" : "[$base]";
    return $bytes ? "$SIZE_NAME{$bytes} ptr $address" : $address;
}

# $frame has the `frame_base` register and the `scratch_offset` from it.
sub memory_text ( $memory, $bytes, $register_of, $frame ) {
    my ( $base, $index, $offset ) = $memory->@{qw(base index offset)};
    my $start
        = $memory->{label} ? "rip+$memory->{label}"
        : $base            ? register_name( $register_of->{ $base->{id} }, 8 )
        :                    $frame->{frame_base};
    $offset += $frame->{scratch_offset} if $memory->{stack};
    if ($index) {
        $start .= q{+} . register_name( $register_of->{ $index->{id} }, 8 );
        $start .= "*$memory->{scale}" if $memory->{scale} > 1;
    }
    return pointer_to( $bytes, $start, $offset );
}

sub _value_text ( $node, $value, $register ) {
    return high_byte_name($register) if $node->{high_byte};
    return register_name( $register, $value->{class} eq 'mask' ? 8 : $value->{bytes} );
}

# $in_memory spells a value that has no register.
sub operand_texts ( $node, $operands, $register_of, $frame, $in_memory ) {
    my @texts;
    for my $operand ( $operands->@[ ( $node->{tied} ? 1 : 0 ) .. $operands->$#* ] ) {
        if ( is_value($operand) ) {
            my $register = $register_of->{ $operand->{id} };
            push @texts, defined $register
                ? _value_text( $node, $operand, $register )
                : $in_memory->($operand);
        }
        elsif ( is_memory($operand) ) {
            my $splat = $operand->{splat};
            push @texts, memory_text( $operand, $splat // $operand->{bytes}, $register_of, $frame );
            next if !$splat;
            my $vector = first { is_value($_) && $_->{class} eq 'vector' } $node->{result},
                $operands->@*;
            $texts[-1] .= '{1to' . $vector->bytes / $splat . '}';
        }
        else {
            push @texts, $operand;
        }
    }
    return @texts;
}

sub instruction_text ( $node, $result_register, $mask_register, @texts ) {
    if ( $node->{idiom} ) {
        @texts
            = ( register_name( $result_register, 16 ) ) x ( $node->{mnemonic} =~ /\Av/xms ? 3 : 2 );
    }
    elsif ( my $result = $node->{result} ) {
        my $bytes = $result->{class} eq 'mask' ? 8 : $node->{result_bytes} // $result->{bytes};
        unshift @texts, register_name( $result_register, $bytes );
    }
    $texts[0] .= '{' . register_name( $mask_register, 8 ) . '}' if defined $mask_register;
    $texts[0] .= '{z}'                                          if $node->{zeroing};
    my $text = "$node->{mnemonic} " . join ', ', @texts;
    return $text if !$node->{opcode};
    return '.byte ' . join( q{,}, machine_code( $node->{opcode}, @texts ) ) . " /* $text */";
}

# The other factor is implied, as are mul's results.
sub product_text ( $node, $high_register, $low_register, $factor ) {
    my @results = $node->{high_limit} ? () : ( $high_register, $low_register );
    return "$node->{mnemonic} " . join ', ', ( map { register_name( $_, 8 ) } @results ), $factor;
}

1;
