# Memory operands. What is read from one is secret, unless it is a table or marked `public`.
package PerlAsm::Memory;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Output   qw(data_label);
use PerlAsm::Recorder qw(current_function is_value is_memory fail);

our @EXPORT = qw(at scratch table);

sub _logic ($gate) {
    return sub ( $self, $other, @ ) {
        return PerlAsm::Scalar::scalar_operation( $gate, $other, $self )
            if is_value($other) && $other->is_scalar;
        return PerlAsm::Vector::logic( $gate, $self,  $other ) if is_memory($other);
        return PerlAsm::Vector::logic( $gate, $other, $self );
    };
}

use overload
    q{^}   => _logic('xor'),
    q{&}   => _logic('and'),
    q{|}   => _logic('or'),
    q{~}   => sub ( $self, @ ) { return PerlAsm::Vector::logic_not($self) },
    'bool' => sub (@) { return 1 },
    q{""}  => sub ( $self, @ ) { return overload::StrVal($self) };

# [$base + $offset + $index * $scale]
sub at ( $base, $offset = 0, $index = undef, $scale = 1 ) {
    fail('an address starts from a scalar') if !is_value($base) || !$base->is_scalar;
    fail('an offset is a number; a value goes in as the index') if ref $offset;
    return bless { base => $base, offset => $offset, index => $index, scale => $scale },
        __PACKAGE__;
}

# Room in the frame, on a cache line, wiped on return.
sub scratch ($bytes) {
    my $function = current_function();
    my $offset   = $function->{scratch_bytes};
    $function->{scratch_bytes} += ( $bytes + 63 ) & ~63;
    return bless { stack => 1, offset => $offset, scale => 1, aligned => 1 }, __PACKAGE__;
}

# Read-only data on a cache line. To index it, take its address_of.
sub table ($data) {
    return bless { label => data_label($data), offset => 0, aligned => 1, public => 1 },
        __PACKAGE__;
}

sub _with ( $self, %changes ) { return bless { $self->%*, %changes }, __PACKAGE__ }

sub plus ( $self, $bytes ) { return $self->_with( offset => $self->{offset} + $bytes ) }

sub indexed ( $self, $index, $scale = 1 ) {
    fail('this address cannot take another index') if $self->{index} || $self->{label};
    return $self->_with( index => $index, scale => $scale );
}

# Promises that the base is on 16 bytes, which lets SSE instructions read the memory directly.
sub aligned ($self) { return $self->_with( aligned => 1 ) }
sub public  ($self) { return $self->_with( public  => 1 ) }

# No 64-bit word here exceeds $most. PerlAsm::Bounds relies on that in a load, and proves it of a store.
sub at_most ( $self, $most ) { return $self->_with( most => $most ) }

# As an operand, the $bytes here in every element: broadcast by the instruction where it can be.
sub splat ( $self, $bytes ) { return $self->_with( splat => $bytes ) }

sub sized ( $self, $bytes ) { return $self->_with( bytes => $bytes, splat => undef ) }

sub is_aligned ($self) { return $self->{aligned} && $self->{offset} % 16 == 0 }

sub address_ids ($self) {
    return map { $_ ? $_->{id} : () } $self->@{qw(base index)};
}

1;
