# GHASH of a run of blocks, in steps that a caller can weave into other work.
#
# A step multiplies each of its blocks by the power of H that it would come to have, and reduces
# once. Whole groups of vectors use Karatsuba's three multiplies, as the multiplier is the scarcest
# unit on most cores. The few blocks left use four, which need no folded powers.
package ghash::Hash;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use ghash::Field qw(
    reverse_bytes add_product add_outer_products folded_halves add_folded_products
    finish_karatsuba reduce sum_of_lanes
);
use ghash::Powers qw(table_count power folded_powers powers_before fold_distance);

our @EXPORT_OK = qw(group_vectors group_blocks);

my $GROUP_VECTORS = 8;

# Twice the powers save half the reductions, which repays making them only in a long run.
my $LONG_RUN_GROUPS = 8;    # as ghash_powers_for has it

sub group_vectors () { return $GROUP_VECTORS }
sub group_blocks ()  { return $GROUP_VECTORS * width() / 16 }

# Takes the memory of the `table` and its `middle`, the address of the `text`, the count of
# `blocks`, and the hash so far as the element `value`. With `polyval`, blocks are elements as they lie.
sub new ( $package, %run ) { return bless {%run}, $package }

sub _element ( $self, $block ) { return $self->{polyval} ? load($block) : reverse_bytes($block) }

# What a loop or a branch must carry.
sub carried ($self) {
    return ( map { \$self->{$_} } qw(value text blocks) ), $self->{held} // ();
}

sub blocks_left ($self) { return \$self->{blocks} }
sub value       ($self) { return \$self->{value} }

# The next group is to be read from these vectors; with none, from memory again.
sub hold ( $self, @vectors ) {
    return delete $self->{held} if !@vectors;
    return $self->{held}->@* = @vectors;
}

sub _text_at ( $self, $offset ) {
    return $self->{held}
        ? $self->{held}[ $offset / width() % $GROUP_VECTORS ]
        : at( $self->{text}, $offset );
}

# Two vectors, of which the first is $offset bytes into a step of $blocks.
sub _add_pair ( $self, $sum, $blocks, $offset ) {
    my @pair;
    for my $place ( $offset, $offset + fold_distance() ) {
        my $x = $self->_element( $self->_text_at($place) );
        $x ^= widen( $self->{value} ) if $place == 0;
        add_outer_products( $sum, $x, load( power( $self->{middle}, $blocks - $place / 16 ) ) );
        push @pair, $x;
    }
    my $folded = folded_halves(@pair);
    return add_folded_products( $sum, $folded,
        load( folded_powers( $self->{middle}, $blocks - $offset / 16 ) ) );
}

# The offsets of a group's pairs.
sub _pairs_in ($group) {
    return grep { !( $_ & fold_distance() ) }
        map { ( $GROUP_VECTORS * $group + $_ ) * width() } 0 .. $GROUP_VECTORS - 1;
}

sub _end_step ( $self, $sum, $blocks ) {
    $self->{value} = sum_of_lanes( reduce( finish_karatsuba($sum) ) );
    $self->{text}   += 16 * $blocks;
    $self->{blocks} -= $blocks;
    return;
}

# A step of one or two groups, as a sub for each. They must be called in order, and each reads
# only its own group's text. With 32 registers the block that waits for the step before can go last.
sub step ( $self, $groups ) {
    my ( $blocks, %sum ) = $groups * group_blocks();
    my $sub_for = sub ($group) {
        return sub {
            my @pairs = _pairs_in($group);
            $self->_add_pair( \%sum, $blocks, $_ ) for has('avx512') ? reverse @pairs : @pairs;
            $self->_end_step( \%sum, $blocks ) if $group == $groups - 1;
        };
    };
    return map { $sub_for->($_) } 0 .. $groups - 1;
}

# Calls $step with a number of groups, which it must take off $$blocks, while a whole one is left.
sub take_steps ( $self, $blocks, $carried, $step ) {
    my $double = sub { $step->(2); return $blocks->$* >= 2 * group_blocks() };
    my $long   = sub {
        branch( load_scalar( table_count( $self->{table} ) ) >= 2 * group_blocks(),
            $carried, sub { do_while( $carried, $double ) } );
    };
    branch( $blocks->$* >= $LONG_RUN_GROUPS * group_blocks(), $carried, $long );
    return loop_while( sub { $blocks->$* >= group_blocks() }, $carried, sub { $step->(1) } );
}

# A step by itself. It runs backwards, as only its first block waits for the step before.
sub absorb_groups ( $self, $groups ) {
    my ( $blocks, %sum ) = $groups * group_blocks();
    $self->_add_pair( \%sum, $blocks, $_ ) for reverse map { _pairs_in($_) } 0 .. $groups - 1;
    return $self->_end_step( \%sum, $blocks );
}

# The vectors at these places, cut to what $bytes has beyond whole vectors, if it has any.
sub _load_leading ( $bytes, @places ) {
    return map { load($_) } @places if width() == 16;
    if ( has('avx512') ) {
        my $leading = sub { ( ( $bytes - 16 ) & width() - 1 ) + 16 };
        my $mask    = to_mask( low_bits( $leading->() >> 3 ) );
        return map { load_leading( $_, $leading, element => 8, mask => $mask ) } @places;
    }
    my @vectors = (undef) x @places;
    my $whole   = sub {
        @vectors = map { load($_) } @places;
    };
    my $half = sub {
        @vectors = map { widen( load( $_, 16 ) ) } @places;
    };
    branch( no_bits( $bytes, 16 ), [ \@vectors ], $whole, $half );
    return @vectors;
}

# At least one block. The vector that may be short goes first, which aligns the other powers.
sub _absorb_last_step ($self) {
    my $bytes  = $self->{blocks} << 4;
    my $end    = $self->{text} + $bytes;
    my $offset = -$bytes;
    my ( $first, $powers )
        = _load_leading( $bytes, at( $self->{text} ), powers_before( $self->{middle}, $offset ) );

    add_product( \my %sum, $self->_element($first) ^ widen( $self->{value} ), $powers );
    $offset += width();
    $offset &= -width() if width() > 16;
    my $add_vector = sub {
        add_product(
            \%sum,
            $self->_element( at( $end, 0, $offset ) ),
            load( powers_before( $self->{middle}, $offset ) )
        );
        $offset += width();
    };
    loop_while( sub { $offset != 0 }, [ \$offset, \( @sum{qw(low middle high)} ) ], $add_vector );
    $self->{value} = sum_of_lanes( reduce( \%sum ) );
    return;
}

# The last $bytes, less than a group, may instead come as vectors, and then share one reduction.
# If they come in several passes, those must carry what this returns.
sub begin_rest ( $self, $bytes, $in_several = undef ) {
    $self->{rest} = { powers => $self->{middle} - $bytes, sum => {}, in_several => $in_several };
    return if !$in_several;
    my $sum = $self->{rest}{sum};
    $sum->{$_} = zero() for qw(low middle high);
    return \( $sum->@{qw(low middle high)}, $self->{rest}{powers}, $self->{value} );
}

# The last vector may be padded with zeros, which also cancel what is read past the lowest power.
sub add_to_rest ( $self, @vectors ) {
    my $rest = $self->{rest};
    my $wide = $rest->{in_several} ? $rest->{sum}{low}->bytes : width();
    my $sum  = $wide == width()    ? $rest->{sum}             : {};
    for my $i ( reverse keys @vectors ) {
        my $x = $self->_element( $vectors[$i] );
        $x ^= widen( $self->{value} ) if $i == 0;
        add_product( $sum, $x, load( at( $rest->{powers}, $i * width() ) ) );
    }
    return if !$rest->{in_several};
    if ( $wide > width() ) { $rest->{sum}{$_} ^= widen( $sum->{$_}, $wide ) for sort keys $sum->%* }
    $rest->{powers} += @vectors * width();
    $self->{value} = zero(16);
    return;
}

sub end_rest ($self) {
    $self->{value} = sum_of_lanes( reduce( delete( $self->{rest} )->{sum} ) );
    return;
}

# Absorbs all that is left in memory, which must be less than a group but may be nothing.
sub finish ($self) {
    return branch( $self->{blocks} != 0, [ \$self->{value} ], sub { $self->_absorb_last_step } );
}

1;
