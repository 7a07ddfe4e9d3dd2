# The forms of a Blowfish key that byte-sliced kernels read, and the lookups in them. A plane is one
# byte of each entry of an S-box, in sixteen rows of sixteen.
#
#   blowfish-planes  For vpermi2b: the planes of each box in turn, least significant first.
#   blowfish-steps   For pshufb: each row is XORed with the one before it in its half of the plane,
#                    and lies beside the same row of the other box of its pair, 0 and 1 or 2 and 3.
#
# The subkeys follow. Each of their bytes fills a word, to be broadcast.
package blowfish::Planes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words);
use kernels::Declare;

our @EXPORT_OK = qw(declare_forms subkey_at $SUBKEY_BYTES plane_permuter shuffle_pair);

our $SUBKEY_BYTES = 16;
my $SUBKEYS        = 18;
my $SUBKEYS_OFFSET = 4096;

# Zen 4 loads only one 64-byte vector a cycle, so the registers that a lone batch leaves hold some.
my $HELD_VECTORS = 14;

sub subkey_at ( $keys, $number ) { return $keys + ( $SUBKEYS_OFFSET + $number * $SUBKEY_BYTES ) }

sub _plane_row ( $box, $byte, $row ) { return 1024 * $box + 256 * $byte + 16 * $row }

sub _step_row ( $box, $byte, $row ) {
    return 2048 * ( $box >> 1 ) + 512 * $byte + 32 * $row + 16 * ( $box & 1 );
}

sub _prepare_half ( $offset_of, $as_steps, $to, $from ) {
    my $by_plane = byte_constant( map { 4 * ( $_ % 4 ) + ( $_ >> 2 ) } 0 .. 15 );
    my @before   = map { zero() } $as_steps ? 0 .. 3 : ();
    my $copy_row = sub {
        my @rows = transpose_words( map { pshufb( at( $from, 16 * $_ ), $by_plane ) } 0 .. 3 );
        store( at( $to, $offset_of->( 0, $_, 0 ) ), xor_all( $before[$_] // (), $rows[$_] ) )
            for keys @rows;
        @before = @rows if $as_steps;
        $from += 64;
        $to   += $offset_of->( 0, 0, 1 );
    };
    return repeat( 8, [ \@before, \$to, \$from ], $copy_row );
}

sub _declare ( $name, $offset_of, $as_steps ) {
    my $prepare = sub ( $keys, $schedule ) {
        for my $half ( 0 .. 7 ) {
            my $to = $keys + $offset_of->( $half >> 1, 0, 8 * ( $half & 1 ) );
            _prepare_half( $offset_of, $as_steps, $to, $schedule + 4 * ( $SUBKEYS + 128 * $half ) );
        }
        my $spread = byte_constant( map { $_ >> 2 } 0 .. 15 );
        store(
            at( $keys, $SUBKEYS_OFFSET + $_ * $SUBKEY_BYTES ),
            pshufb( load( at( $schedule, 4 * $_ ), 4 ), $spread )
        ) for 0 .. $SUBKEYS - 1;
    };
    return declare_form(
        name     => $name,
        features => ['ssse3'],
        bytes    => $SUBKEYS_OFFSET + $SUBKEYS * $SUBKEY_BYTES,
        both     => $prepare
    );
}

sub declare_forms () {
    _declare( 'blowfish-planes', \&_plane_row, 0 );
    _declare( 'blowfish-steps',  \&_step_row,  1 );
    return;
}

sub _half_plane ( $keys, $box, $byte, $half ) {
    return map { at( $keys, _plane_row( $box, $byte, 8 * $half + $_ ) ) } 0, 4;
}

# A masked vpermi2b leaves the other indices in place, ready for the plane's other half.
sub _permute_batches ( $keys, $box, $use, @indices ) {
    my @high  = map { vpmovb2m($_) } @indices;
    my @masks = ( [ map { ~$_ } @high ], \@high );
    for my $byte ( 0 .. 3 ) {
        my @found = @indices;
        for my $half ( 0, 1 ) {
            my @table = map { load($_) } _half_plane( $keys, $box, $byte, $half );
            @found
                = map { vpermi2b( $found[$_], @table, { mask => $masks[$half][$_] } ) } keys @found;
        }
        $use->( $byte, @found );
    }
    return;
}

# A lone batch waits on latency, so it looks in both halves at once and spends an instruction to
# choose.
sub _permute_lone ( $planes, $use, $index ) {
    my $high = vpmovb2m($index);
    for my $byte ( 0 .. 3 ) {
        my @halves = map { vpermt2b( $_->[0], $index, $_->[1] ) } $planes->[$byte]->@*;
        $use->( $byte, vpblendmb( @halves, { mask => $high } ) );
    }
    return;
}

# Returns a sub ($box, $use, @indices), for an index from each batch. It hands $use each byte's
# number, and that byte of the entries.
sub plane_permuter ( $keys, $batches ) {
    return sub (@lookup) { _permute_batches( $keys, @lookup ) }
        if $batches > 1;

    my @boxes;
    for my $box ( 0 .. 3 ) {
        for my $byte ( 0 .. 3 ) {
            $boxes[$box][$byte] = [ map { [ _half_plane( $keys, $box, $byte, $_ ) ] } 0, 1 ];
        }
    }
    my @halves = map { $_->@* } map { $_->@* } @boxes;
    $_->[1] = load( $_->[1] ) for @halves[ 0 .. $HELD_VECTORS - 1 ];
    return sub ( $box, $use, $index ) { _permute_lone( $boxes[$box], $use, $index ) };
}

sub _by_top_bit ( $index, $clear, $set ) {
    return vpblendvb( $clear, $set, $index ) if has('avx');
    return ( $clear ^ $set ) & pcmpgtb( zero(), $index ) ^ $clear;
}

# The index falls by a row at each step, and once it is negative pshufb gives zero. So in each half
# of a plane the steps add up to one row. $read takes the offset of a step.
sub _sum_steps ( $read, $box, $index ) {
    my @columns = $index & constant("\x7f");
    push @columns, psubb( $columns[-1], constant("\x10") ) for 1 .. 7;
    my @found;
    for my $byte ( 0 .. 3 ) {
        my @halves;
        for my $row ( keys @columns ) {
            for my $half ( 0, 1 ) {
                my $step = $read->( _step_row( $box, $byte, 8 * $half + $row ) );
                $halves[$half] = xor_all( $halves[$half] // (), pshufb( $step, $columns[$row] ) );
            }
        }
        push @found, _by_top_bit( $index, @halves );
    }
    return @found;
}

# The entries of $box and the next, each a word, for an index into each. Slices of 16 bytes leave
# AVX2 a lane for each box.
sub shuffle_pair ( $keys, $box, @indices ) {
    if ( has('avx2') && width() == 16 ) {
        my $both_rows = sub ($offset) { at( $keys, $offset ) };
        my @both = at_width( 32, sub { _sum_steps( $both_rows, $box, join_lanes(@indices) ) } );
        return [ map { $_->as(16) } @both ], [ map { extract_lane( $_, 1 ) } @both ];
    }
    my $one_row = sub ($offset) { at( $keys, $offset )->splat(16) };
    return map { [ _sum_steps( $one_row, $box + $_, $indices[$_] ) ] } 0, 1;
}

1;
