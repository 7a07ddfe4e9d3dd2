# A comparison that a branch, a loop or a selection will make at run time.
package PerlAsm::Condition;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Recorder qw(record_instruction is_value is_memory source_line fail);

our @EXPORT_OK = qw(opposite);

my %OPPOSITE = ( b => 'ae', be => 'a', a => 'be', ae => 'b', e => 'ne', ne => 'e' );

use overload 'bool' => sub (@) { fail('Perl cannot know a run-time condition; use branch()') };

sub opposite ($code) { return $OPPOSITE{$code} }

sub new ( $package, $mnemonic, $code, $value, $other ) {
    fail('only scalars can be compared') if !$value->is_scalar;
    $other = $other->sized( $value->bytes ) if is_memory($other);
    $other = $other->as( $value->bytes )    if is_value($other);
    return bless { mnemonic => $mnemonic, code => $code, operands => [ $value, $other ] }, $package;
}

# Sets the flags, and returns the condition code. Allocation adds only moves, which keep them.
sub record_flags ( $self, %how ) {
    record_instruction(
        mnemonic => $self->{mnemonic},
        operands => $self->{operands},
        fold     => 1,
        effect   => 1,
        where    => source_line(),
        %how,
    );
    return $self->{code};
}

1;
