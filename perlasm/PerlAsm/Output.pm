# The assembly file: finished functions, read-only data, and the notes that the linker needs.
package PerlAsm::Output;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Cwd  qw(abs_path);
use Exporter 'import';

our @EXPORT    = qw(write_assembly);
our @EXPORT_OK = qw(
    add_code add_function generated_functions defined_once data_label new_label take_assembly
    write_file
);

my ( @code, @data, @functions, %label_of, %defined );
my $labels = 0;

sub new_label () { return '.L' . $labels++ }

sub add_code (@lines) {
    push @code, @lines;
    return;
}

# Notes what a function that C can call asks of its caller.
sub add_function (%facts) {
    push @functions, \%facts;
    return;
}

# The notes on this file's functions so far.
sub generated_functions () { return @functions }

# What $make returned when this file first needed the thing called $key.
sub defined_once ( $key, $make ) { return $defined{$key} //= $make->() }

sub data_label ($bytes) {
    return $label_of{$bytes} //= do {
        my $label = new_label();
        push @data, '.balign ' . ( length $bytes > 32 ? 64 : length $bytes > 16 ? 32 : 16 ),
            "$label:", map { '.byte ' . join q{,}, unpack 'C*', $_ } unpack '(a16)*', $bytes;
        $label;
    };
}

# Marks the object as ready for indirect branch tracking and shadow stacks, and its stack as data.
sub _notes () {
    return (
        '.section .note.gnu.property,"a"',
        '.balign 8',
        '.long 4, 16, 5',
        '.asciz "GNU"',
        '.long 0xc0000002, 4, 3, 0',
        '.section .note.GNU-stack,"",@progbits',
    );
}

# The text of all that was generated since the last call.
sub take_assembly () {
    my @lines
        = ( '.intel_syntax noprefix', '.text', splice(@code), '.section .rodata', splice(@data) );
    @functions = ();
    $_->%*     = () for \%label_of, \%defined;
    return join q{}, map { /:\z/xms ? "$_\n" : "\t$_\n" } @lines, _notes();
}

sub write_file ( $path, $text ) {
    open my $file, '>', $path or croak "cannot write $path: $!";
    print {$file} $text or croak "cannot write $path: $!";
    close $file         or croak "cannot write $path: $!";
    return;
}

# Ends a generator. Its arguments are the output and a dependency file; with none, it prints.
sub write_assembly () {
    my ( $output, $dependencies ) = @ARGV;
    if ( !defined $output ) {
        print take_assembly() or croak "cannot print: $!";
        return;
    }
    write_file( $output, take_assembly() );
    return if !defined $dependencies;

    my @paths = map { abs_path($_) =~ s/([ #])/\\$1/grxms } $0, sort values %INC;
    write_file( $dependencies, "$output: @paths\n" );
    return;
}

1;
