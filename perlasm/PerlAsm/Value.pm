# An immutable value in a virtual register. Perl's operators on it record instructions.
package PerlAsm::Value;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);

my %MIRRORED = ( b => 'a', be => 'ae', a => 'b', ae => 'be', e => 'e', ne => 'ne' );

sub _logic ($gate) {
    return sub ( $self, $other, @ ) {
        return PerlAsm::Scalar::scalar_operation( $gate, $self, $other )
            if $self->is_scalar;
        return PerlAsm::Vector::logic( $gate, $self, $other );
    };
}

sub _not ( $self, @ ) {
    return $self->is_scalar
        ? PerlAsm::Scalar::scalar_not($self)
        : PerlAsm::Vector::logic_not($self);
}

sub _arithmetic ($mnemonic) {
    return sub ( $self, $other, $swapped, @ ) {
        croak "$mnemonic is for scalars; name a vector instruction" if !$self->is_scalar;
        return PerlAsm::Scalar::scalar_operation( $mnemonic,
            $swapped ? ( $other, $self ) : ( $self, $other ) );
    };
}

# Comparisons are unsigned, and record nothing until a branch or a selection takes them.
sub _comparison ($code) {
    return sub ( $self, $other, $swapped, @ ) {
        return PerlAsm::Condition->new( 'cmp', $swapped ? $MIRRORED{$code} : $code, $self, $other );
    };
}

use overload
    q{^}   => _logic('xor'),
    q{&}   => _logic('and'),
    q{|}   => _logic('or'),
    q{+}   => _arithmetic('add'),
    q{-}   => _arithmetic('sub'),
    q{*}   => _arithmetic('imul'),
    q{<<}  => _arithmetic('shl'),
    q{>>}  => _arithmetic('shr'),
    q{<}   => _comparison('b'),
    q{<=}  => _comparison('be'),
    q{>}   => _comparison('a'),
    q{>=}  => _comparison('ae'),
    q{==}  => _comparison('e'),
    q{!=}  => _comparison('ne'),
    q{~}   => \&_not,
    'neg'  => sub ( $self, @ ) { return PerlAsm::Scalar::negate($self) },
    'bool' => sub (@) { return 1 },
    q{""}  => sub ( $self, @ ) { return "$self->{class}$self->{id}:$self->{bytes}" };

sub new ( $package, $id, $class, $bytes ) {
    return bless { id => $id, class => $class, bytes => $bytes }, $package;
}

sub bytes     ($self) { return $self->{bytes} }
sub is_scalar ($self) { return $self->{class} eq 'scalar' }

# The same register at another size. A scalar may widen, since 4-byte results are zero-extended.
sub as ( $self, $bytes ) {
    return $self if $bytes == $self->{bytes};
    croak 'a view cannot widen a vector; use widen()'
        if $self->{class} eq 'vector' && $bytes > $self->{bytes};
    return PerlAsm::Value->new( $self->{id}, $self->{class}, $bytes );
}

1;
