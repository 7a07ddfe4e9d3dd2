# AES's rounds on pshufb, after Hamburg, with a block in each 16 bytes of a vector.
#
# Between rounds the bytes stay in the basis of aes::Tower. ShiftRows is left out, so the rows
# drift apart: MixColumns and the round keys follow them, and one shuffle settles them at the end.
#
# The keys have the layout of a struct aes_schedule, in their order of use. All but the last are
# in the state's basis and order, and the last has a fixed place.
package aes::PermuteRounds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2 qw(compose inverse_map linear_part xor_map gf_scaling x86_field aesenclast_affine);
use aes::Block   qw(byte_order shifted_order shift_step each_byte recast_schedule);
use aes::Rounds  qw(rounds_field);
use aes::Tower   qw(to_tower map_bytes start_inverse finish_inverse);

our @EXPORT_OK = qw(prepare_keys add_sub_bytes);

my $AFFINE   = linear_part( aesenclast_affine() );
my $CONSTANT = aesenclast_affine()->[0];
my $LAST_KEY = 14 * 16;

# What the S-box does before the inversion and after, but for its constant.
my %BEFORE = ( encrypt => to_tower(), decrypt => compose( to_tower(), inverse_map($AFFINE) ) );
my %AFTER  = ( encrypt => $AFFINE, decrypt => [ 0 .. 255 ] );

# In the tower's basis.
sub add_sub_bytes ( $addend, $bytes ) {
    $addend ^= each_byte( to_tower()->[$CONSTANT] );
    return $addend ^ finish_inverse( compose( to_tower(), $AFFINE ), start_inverse($bytes) );
}

# The address of a pshufb pattern for each round, given a function of the drift.
sub _by_round ( $direction, $order_of ) {
    return address_of(
        table( pack 'C*', map { $order_of->( $_ * shift_step($direction) ) } 0 .. 14 ) );
}

sub _entry ( $list, $offset ) { return at( $list, 0, $offset )->aligned->splat(16) }

# The body of a prepare_fn. The S-box's constant goes into the key that is next to its affine map.
sub prepare_keys ( $direction, $keys, $schedule ) {
    my $orders  = _by_round( $direction, sub ($drift) { shifted_order( -$drift ) } );
    my $basis   = $BEFORE{$direction};
    my $folded  = compose( $basis, xor_map($CONSTANT) );
    my $opening = sub ($key) {
        store( at($keys), map_bytes( $direction eq 'decrypt' ? $folded : $basis, $key ) );
    };
    my $middle = sub ( $key, $offset ) {
        $key = pshufb( map_bytes( $folded, $key ), _entry( $orders, $offset ) );
        store( at( $keys, 0, $offset ), $key );
    };
    my $closing = sub ($key) {
        $key ^= each_byte($CONSTANT) if $direction eq 'encrypt';
        store( at( $keys, $LAST_KEY ), $key );
    };
    my $rounds = recast_schedule(
        $direction, $schedule,
        first  => $opening,
        middle => $middle,
        last   => $closing
    );
    return store( rounds_field($keys), $rounds );
}

sub new ( $package, $direction, $keys ) {
    my $end = ( load_scalar( rounds_field($keys), 4 ) << 4 )->as(8);
    return bless { direction => $direction, keys => $keys, end => $end }, $package;
}

sub first_key ($self) { return at( $self->{keys} )->aligned->splat(16) }
sub last_key  ($self) { return at( $self->{keys}, $LAST_KEY )->aligned->splat(16) }

sub to_basis ( $self, $block ) { return map_bytes( $BEFORE{ $self->{direction} }, $block ) }

# The S-box's outputs times a factor, in the state's basis.
sub _multiple ( $self, $factor, $started ) {
    my $direction = $self->{direction};
    return finish_inverse(
        compose( $BEFORE{$direction}, gf_scaling( $factor, x86_field() ), $AFTER{$direction} ),
        $started );
}

# With e = 2a + b, MixColumns is e, the e of the row below, and d.
sub _mixed ( $self, $started, $key, $below, $above ) {
    my ( $once, $twice ) = map { $self->_multiple( $_, $started ) } 1, 2;
    my $pairs = pshufb( $once, $below ) ^ $twice;
    my $rest  = pshufb( $once, $above ) ^ $key;
    return pshufb( $pairs, $below ) ^ ( $rest ^ $pairs );
}

# InvMixColumns, by Horner's rule.
sub _unmixed ( $self, $started, $key, $below, $ ) {
    my $sum = pshufb( $self->_multiple( 9, $started ), $below );
    $sum = pshufb( $sum ^ $self->_multiple( $_, $started ), $below ) for 13, 11;
    return $sum ^ ( $self->_multiple( 14, $started ) ^ $key );
}

sub _rotations ( $self, $rows ) {
    my $order_of = sub ($drift) {
        byte_order( sub ( $row, $column ) { ( $row + $rows, $column + $rows * $drift ) } );
    };
    return _by_round( $self->{direction}, $order_of );
}

# Takes states that have their first key, and stops in the middle of the last round's S-box.
sub rounds ( $self, @states ) {
    my $mix       = $self->{direction} eq 'encrypt' ? \&_mixed : \&_unmixed;
    my @rotations = map { $self->_rotations($_) } 1, -1;
    my $offset    = scalar_constant(16);
    my $round     = sub {
        my @operands = map { load( _entry( $_, $offset ) ) } $self->{keys}, @rotations;
        @states = map { $self->$mix( start_inverse($_), @operands ) } @states;
        $offset += 16;
        return $offset != $self->{end};
    };
    do_while( [ \$offset, \@states ], $round );
    return map { start_inverse($_) } @states;
}

sub _settled ( $self, $state ) {
    return pshufb( $state,
        _entry( _by_round( $self->{direction}, \&shifted_order ), $self->{end} ) );
}

# What `rounds` leads to, less the last key: as a block, or in the state's basis.
sub output ( $self, $started ) {
    return $self->_settled( finish_inverse( $AFTER{ $self->{direction} }, $started ) );
}

sub feedback ( $self, $started ) { return $self->_settled( $self->_multiple( 1, $started ) ) }

sub crypt_vectors ( $self, @blocks ) {
    my @started = $self->rounds( map { $self->to_basis($_) ^ $self->first_key } @blocks );
    return map { $self->output($_) ^ $self->last_key } @started;
}

1;
