# What surrounds a function's code: the System V prologue and epilogue, unwind data, and the
# wiping of every register and stack byte that the function used.
#
# A kernel's frame, upwards from its base: its subroutines' area, its scratch and its spill slots.
# Subroutines have no frame of their own, so the kernel saves and wipes for them. The base is rsp,
# and the caller's rsp follows the frame; or else it is rbp, which points at the caller's workspace.
package PerlAsm::Frame;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm::Features  qw(assembler_extensions);
use PerlAsm::Output    qw(new_label);
use PerlAsm::Recorder  qw(fail);
use PerlAsm::Registers qw(register register_name registers_in callee_saved class_of_register);
use PerlAsm::Syntax    qw(pointer_to);
use PerlAsm::Target    qw(has);

our @EXPORT_OK
    = qw(zero_register zero_stores parts_to_wipe frame_bytes memory_needs kernel_lines subroutine_lines);

# A call may take 4 KiB of stack, of which C needs the rest. Nor can such a frame skip a guard page.
my $MOST_STACK_FRAME_BYTES = 3136;

sub frame_bytes ($function) {
    return ( $function->{scratch_bytes} + $function->{slot_bytes} + 63 ) & ~63;
}

sub _leb128 ($number) {
    my @bytes;
    while ( $number >= 64 ) {    # 64, so that the last byte's sign bit is clear
        push @bytes, $number & 0x7f | 0x80;
        $number >>= 7;
    }
    return @bytes, $number;
}

# DW_CFA_def_cfa_expression: [rsp + $offset] + $above. It leaves rbp free for the allocator.
sub _frame_address_in_memory ( $offset, $above ) {
    my @expression = ( 0x77, _leb128($offset), 0x06, 0x23, _leb128($above) );
    return '.cfi_escape ' . join q{,}, 0x0f, scalar @expression, @expression;
}

sub _push_saved (@saved) {
    return map { ( "push $_", '.cfi_adjust_cfa_offset 8', ".cfi_rel_offset $_, 0" ) } @saved;
}

sub _pop_saved (@saved) {
    return map { ( "pop $_", '.cfi_adjust_cfa_offset -8', ".cfi_restore $_" ) } reverse @saved;
}

sub _open_frame ( $bytes, $above ) {
    return 'mov rax, rsp', '.cfi_def_cfa_register rax', 'sub rsp, ' . ( $bytes + 8 ),
        'and rsp, -64',
        'mov ' . pointer_to( 8, 'rsp', $bytes ) . ', rax',
        _frame_address_in_memory( $bytes, $above );
}

sub zero_register ($number) {
    my $class = class_of_register($number);
    my $name  = register_name( $number, { scalar => 4, vector => 16, mask => 8 }->{$class} );
    return "xor $name, $name"           if $class eq 'scalar';
    return "kxorw $name, $name, $name"  if $class eq 'mask';
    return "pxor $name, $name"          if !has('avx');
    return "vpxord $name, $name, $name" if $number > register('xmm15');
    return "vpxor $name, $name, $name";
}

# Stores a vector register that is zero, $step bytes at a time.
sub zero_stores ( $register, $base, $start, $bytes, $step ) {
    my $zero = register_name( $register, $step );
    my $move = has('avx512') ? 'vmovdqa64' : has('avx') ? 'vmovdqa' : 'movaps';
    return
        map { "$move " . pointer_to( $step, $base, $start + $_ * $step ) . ", $zero" }
        0 .. $bytes / $step - 1;
}

sub _wipe_range ( $base, $start, $bytes, $step ) {
    my $zero   = register('xmm0');
    my $stride = 8 * $step;
    my $looped = $bytes > 3 * $stride ? $bytes - $bytes % $stride : 0;
    my @lines  = zero_stores( $zero, $base, $start + $looped, $bytes - $looped, $step );
    return @lines if !$looped;

    my $label = new_label();
    return @lines, "mov ecx, $looped", "$label:",
        zero_stores( $zero, "$base+rcx", $start - $stride, $stride, $step ),
        "sub ecx, $stride", "jnz $label";
}

# The start and size of each part of a frame, from $start to $end, that is not among those @wiped.
sub parts_to_wipe ( $start, $end, @wiped ) {
    my @parts;
    for my $wiped ( ( sort { $a->[0] <=> $b->[0] } @wiped ), [ $end, 0 ] ) {
        push @parts, [ $start, $wiped->[0] - $start ] if $wiped->[0] > $start;
        $start = max( $start, $wiped->[0] + $wiped->[1] );
    }
    return @parts;
}

sub _wipe_frame ( $kernel, $bytes ) {
    my @lines = map { _wipe_range( $kernel->{frame_base}, $_->@*, $kernel->{widest} ) }
        parts_to_wipe( 0, $bytes, $kernel->{wiped}->@* );
    return @lines ? ( zero_register( register('xmm0') ), @lines ) : ();
}

# The assembler is held to the function's features too, as a check on our own table of them.
sub _symbol_lines ( $function, @body ) {
    my $name = $function->{name};
    return '.arch generic64',
        ( map {".arch .$_"} 'ibt', assembler_extensions( $function->{features} ) ),
        '.p2align 6', ".type $name, \@function", "$name:", '.cfi_startproc', @body,
        '.cfi_endproc',
        ".size $name, .-$name";
}

# Lets the tests tell generated functions from C, and see what each needs. The module's link drops it.
sub _declaration ($kernel) {
    return '.pushsection sliced_kernels,"aw"', '.balign 8', ".quad $kernel->{name}",
        ".quad $kernel->{features}", '.popsection';
}

sub _whole_frame_bytes ($kernel) { return $kernel->{scratch_offset} + frame_bytes($kernel) }

sub _uses_workspace ($kernel) { return $kernel->{workspace} && _whole_frame_bytes($kernel) }

sub _has_stack_frame ($kernel) {
    return !$kernel->{workspace} && ( _whole_frame_bytes($kernel) || $kernel->{calls} );
}

sub _saved_registers ($kernel) {
    my $used = $kernel->{used} | ( _uses_workspace($kernel) ? 1 << register('rbp') : 0 );
    return map { register_name( $_, 8 ) } registers_in( $used & callee_saved() );
}

# The most that a call takes. The stack has return addresses, saved registers and alignment too.
sub memory_needs ($kernel) {
    my $bytes = _whole_frame_bytes($kernel);
    my $words = 1 + _saved_registers($kernel) + ( $kernel->{calls} ? 1 : 0 );
    return (
        stack_bytes     => 8 * $words + ( _has_stack_frame($kernel) ? $bytes + 64 : 0 ),
        workspace_bytes => $kernel->{workspace} ? $bytes : 0,
    );
}

sub kernel_lines ($kernel) {
    my $name   = $kernel->{name};
    my $bytes  = _whole_frame_bytes($kernel);
    my @saved  = _saved_registers($kernel);
    my $above  = 8 * ( @saved + 1 );
    my $wiped  = $kernel->{used} & ~callee_saved();
    my $widest = $kernel->{widest};
    my $framed = _has_stack_frame($kernel);

    fail("a frame of $bytes bytes is too large for the stack, and needs a workspace")
        if $framed && $bytes > $MOST_STACK_FRAME_BYTES;
    $wiped |= 1 << register('rax') if $framed;
    $wiped &= ~( 1 << $_ ) for $kernel->{result_registers}->@*;
    my @enter = (
        'endbr64', _push_saved(@saved),
        $framed                  ? _open_frame( $bytes, $above )   : (),
        _uses_workspace($kernel) ? "mov rbp, $kernel->{workspace}" : ()
    );
    my @leave = (
        _wipe_frame( $kernel, $bytes ),
        $framed ? ( 'mov rsp, ' . pointer_to( 8, 'rsp', $bytes ), ".cfi_def_cfa rsp, $above" ) : (),
        ( map { zero_register($_) } registers_in($wiped) ),
        $widest > 16 ? 'vzeroupper' : (),
        _pop_saved(@saved),
        'ret',
    );
    return ".globl $name", ".hidden $name",
        _symbol_lines( $kernel, @enter, $kernel->{code}->@*,
        '.cfi_remember_state', @leave, '.cfi_restore_state', $kernel->{cold_code}->@* ),
        _declaration($kernel);
}

sub subroutine_lines ($subroutine) {
    return _symbol_lines( $subroutine, $subroutine->{code}->@*,
        'ret', $subroutine->{cold_code}->@* );
}

1;
