# The machine's registers under one numbering, so that any set of them is one integer:
# general 0-15, vector 16-47, mask 48-55.
package PerlAsm::Registers;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

our @EXPORT_OK = qw(
    register register_name register_set registers_in class_of_register allocation_order
    argument_registers callee_saved high_byte_name
);

my @QWORD = ( qw(rax rcx rdx rbx rsp rbp rsi rdi), map {"r$_"} 8 .. 15 );
my %NAMES = (
    1  => [ qw(al cl dl bl spl bpl sil dil),     map {"r${_}b"} 8 .. 15 ],
    2  => [ qw(ax cx dx bx sp bp si di),         map {"r${_}w"} 8 .. 15 ],
    4  => [ qw(eax ecx edx ebx esp ebp esi edi), map {"r${_}d"} 8 .. 15 ],
    8  => [ @QWORD, (undef) x 32,                map {"k$_"} 0 .. 7 ],
    16 => [ (undef) x 16,                        map {"xmm$_"} 0 .. 31 ],
    32 => [ (undef) x 16,                        map {"ymm$_"} 0 .. 31 ],
    64 => [ (undef) x 16,                        map {"zmm$_"} 0 .. 31 ],
);
my %NUMBER = map { ( $NAMES{8}[$_] // $NAMES{16}[$_] ) => $_ } 0 .. 55;

sub register       ($name)             { return $NUMBER{$name} }
sub register_name  ( $number, $bytes ) { return $NAMES{$bytes}[$number] }
sub high_byte_name ($number)           { return (qw(ah ch dh bh))[$number] }

sub register_set (@names) {
    my $bits = 0;
    $bits |= 1 << $NUMBER{$_} for @names;
    return $bits;
}

sub registers_in ($bits) {
    return grep { $bits >> $_ & 1 } 0 .. 55;
}

sub class_of_register ($number) {
    return $number < 16 ? 'scalar' : $number < 48 ? 'vector' : 'mask';
}

# Registers that need no saving come first. k0 cannot mask anything, so it is left out.
sub allocation_order ( $class, $has_avx512, $frame_base ) {
    return @NUMBER{ grep { $_ ne $frame_base }
            qw(rax r10 r11 r9 r8 rcx rdx rsi rdi rbx rbp r12 r13 r14 r15) }
        if $class eq 'scalar';
    return 16 .. ( $has_avx512 ? 47 : 31 ) if $class eq 'vector';
    return 49 .. 55;
}

sub argument_registers () { return @NUMBER{qw(rdi rsi rdx rcx r8 r9)} }
sub callee_saved ()       { return register_set(qw(rbx rbp r12 r13 r14 r15)) }

1;
