# One pass of a wide kernel over its input and output: some whole vectors, or under AVX-512's
# masks whatever is left of a run.
package modes::Pass;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);

use PerlAsm;

my $IS_ABOVE = 6;    # as a predicate of vpcmpub

# $run holds the current values of in, out and blocks. A `masked` pass may know that its first
# vectors are `whole`. A `halved` one has only the lower half of its last vector.
sub new ( $package, $run, %shape ) {
    return bless { whole => 0, %shape, run => $run, width => width() }, $package;
}

sub vectors   ($self) { return $self->{vectors} }
sub blocks    ($self) { return $self->_bytes / $self->{block_bytes} }
sub is_masked ($self) { return $self->{masked} }

sub _bytes ($self) { return ( $self->{vectors} - ( $self->{halved} ? 0.5 : 0 ) ) * $self->{width} }

sub _is_half ( $self, $i ) { return $self->{halved} && $i == $self->{vectors} - 1 }

# In a masked pass, the bytes that are left.
sub bytes_left ($self) { return $self->{run}{blocks} << ( $self->{block_bytes} == 16 ? 4 : 3 ) }

sub _is_cut ( $self, $i ) { return $self->{masked} && $i >= $self->{whole} }

sub _knows_last_vector ($self) { return $self->{whole} == $self->{vectors} - 1 }

# Of the vector in which the run ends: a bit for each 8 bytes.
sub _mask ($self) {
    return $self->{mask} //= do {
        my $per_vector = $self->{width} / 8;
        my $blocks     = $self->{run}{blocks};
        my $qwords     = $self->{block_bytes} == 16 ? $blocks + $blocks            : $blocks;
        my $first      = $self->_knows_last_vector  ? $self->{whole} * $per_vector : 0;

        $qwords &= $per_vector - 1 if !$self->_knows_last_vector;
        vpcmpub( broadcast( $qwords, 1 ),
            byte_constant( $first .. $first + $self->{width} - 1 ), $IS_ABOVE );
    };
}

# Runs the body that suits how much of vector $i the run has: `all`, `part` or `none`. `part` is
# given the last arguments of load_leading.
sub _by_extent ( $self, $i, $carried, %if ) {
    my @leading
        = ( sub { $self->bytes_left - $i * $self->{width} }, mask => $self->_mask, element => 8 );
    my $part = sub { $if{part}->(@leading) };
    return $part->() if $self->_knows_last_vector;

    my ( $blocks, $per_vector ) = ( $self->{run}{blocks}, $self->{width} / $self->{block_bytes} );
    my $some = sub { rarely( $blocks < ( $i + 1 ) * $per_vector, $carried, $part, $if{all} ) };
    return $some->() if $i == $self->{whole};
    return branch( $blocks > $i * $per_vector, $carried, $some, $if{none} // () );
}

# $value, with zeros in place of the blocks that vector $i lacks.
sub cut ( $self, $i, $value ) {
    return $value                                       if !$self->_is_cut($i);
    croak 'only a pass of single steps can cut a value' if !$self->_knows_last_vector;
    return vpblendmq( zero(), $value, { mask => $self->_mask } );
}

sub _read ( $self, $i, $back = 0 ) {
    my $memory = at( $self->{run}{in}, $i * $self->{width} - $back );
    return widen( load( $memory, 16 ) ) if $self->_is_half($i);
    return $memory                      if !$self->_is_cut($i);
    my $value;
    $self->_by_extent(
        $i, [ \$value ],
        all  => sub { $value            = load($memory) },
        part => sub (@leading) { $value = load_leading( $memory, @leading ) },
        none => sub { $value            = zero() }
    );
    return $value;
}

# Vector $i as an operand, which may still be in memory: use it before the next put.
sub input ( $self, $i ) { return $self->_read($i) }

# The blocks that precede those of vector $i. The very first is in the memory $chain.
sub previous_blocks ( $self, $i, $chain = undef ) {
    my ( $block, $width ) = $self->@{qw(block_bytes width)};
    return $self->_read( $i, $block ) if $i > 0;
    return load($chain)               if $block == $width;
    return valignq( load( $self->_read(0) ), broadcast( $chain, $block ), ( $width - $block ) / 8 )
        if has('avx512');
    return insert_lane( widen( load( $chain, 16 ) ), $self->_read(0), 1 ) if $block == 16;
    return punpcklqdq( load( $chain, 8 ), $self->_read(0) )               if $width == 16;
    return vpblendd( vpermq( $self->_read(0), 0x90 ), broadcast( $chain, 8 ), 0x03 );
}

sub save_last_block ( $self, $memory ) {
    my ( $block, $in ) = ( $self->{block_bytes}, $self->{run}{in} );
    my $source
        = $self->{masked}
        ? at( $in, -$block, $self->bytes_left )
        : at( $in, ( $self->blocks - 1 ) * $block );
    return store( $memory, load( $source, $block ), $block );
}

sub put ( $self, $i, $value ) {
    my $memory = at( $self->{run}{out}, $i * $self->{width} );
    return store( $memory, $value, 16 ) if $self->_is_half($i);
    return store( $memory, $value )     if !$self->_is_cut($i);
    return $self->_by_extent(
        $i, [],
        all  => sub { store( $memory, $value ) },
        part => sub (@leading) { store_leading( $memory, $value, @leading ) }
    );
}

sub put_all ( $self, @values ) {
    $self->put( $_, load( $values[$_] ) ) for keys @values;
    return;
}

# Returns what it wrote.
sub put_xored ( $self, @stream ) {
    for my $i ( keys @stream ) {
        $stream[$i] ^= $self->input($i);
        $self->put( $i, $stream[$i] );
    }
    return @stream;
}

# A masked pass takes all that is left.
sub advance ($self) {
    my $bytes = $self->{masked} ? $self->bytes_left : $self->_bytes;
    $self->{run}{$_} += $bytes for qw(in out);
    $self->{run}{blocks} -= $self->{masked} ? $self->{run}{blocks} : $self->blocks;
    return;
}

1;
