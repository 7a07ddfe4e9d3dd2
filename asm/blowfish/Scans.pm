# Blowfish's F from the plain schedule, with no secret address: every lookup reads its whole S-box,
# and bits of the index pick among the vectors. With 512 bits each word of a vector has its own
# index; below that, all the words of a vector must be equal.
#
# The S-boxes start two words past a cache line. So that no load straddles one, entry i is taken to
# be at place i + 2 of a box that starts on the line, and the last two entries wrap round.
package blowfish::Scans;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(scanner);

my $SKEW      = 2;
my $FIRST_BOX = 4 * ( 18 - $SKEW );
my $BOX_BYTES = 1024;

# Of each box, with AVX-512. Zen 4 loads only one such vector a cycle, so spare registers hold some.
my $HELD_VECTORS = 5;

sub _place ( $keys, $box, $offset ) {
    return at( $keys, $FIRST_BOX + $BOX_BYTES * $box + $offset )->aligned;
}

sub _first_vector ( $keys, $box ) {
    my ( $start, $end ) = map { _place( $keys, $box, $_ ) } 0, $BOX_BYTES;
    return shufpd( load( $end, 8 ), $start, 2 )           if width() == 16;
    return vpblendd( broadcast( $end, 8 ), $start, 0xfc ) if width() == 32;
    return select_bits( constant( pack 'Q< x56', ~0 ), broadcast( $end, 8 ), load($start) );
}

# A box's vectors, of which some are loaded now and the rest are left in memory.
sub _vectors ( $keys, $box ) {
    my @vectors = map { _place( $keys, $box, $_ * width() ) } 0 .. $BOX_BYTES / width() - 1;
    $vectors[0] = _first_vector( $keys, $box );
    $vectors[$_] = load( $vectors[$_] ) for has('avx512') ? 1 .. $HELD_VECTORS - 1 : ();
    return \@vectors;
}

# Depth first, to spare registers. Each of @choosers decides between the leaves whose numbers
# differ by its `stride`.
sub _tree ( $leaf, $choose, $number, @choosers ) {
    my $top   = pop @choosers // return $leaf->($number);
    my @sides = map { _tree( $leaf, $choose, $_, @choosers ) } $number, $number + $top->{stride};
    return $choose->( @sides, $top->{bit} );
}

sub _tree_under_masks ( $leaf, $index, @strides ) {
    my @choosers
        = map { { stride => $_, bit => vptestmd( $index, constant( pack 'V', $_ * width() / 4 ) ) } }
        @strides;
    my $choose = sub ( $low, $high, $bit ) { vpblendmd( $low, $high, { mask => $bit } ) };
    return _tree( $leaf, $choose, 0, @choosers );
}

# On 256 bits the permutes would queue for Intel's one shuffle port, so there one comes last.
sub _permute ( $vectors, $places, $byte ) {
    my $index = $byte ? psrld( $places, 8 * $byte ) : $places;
    return vpermd( $index,
        _tree_under_masks( sub ($i) { $vectors->[$i] }, $index, 1, 2, 4, 8, 16 ) )
        if width() == 32;
    my $in_pair = sub ($i) { vpermt2d( $vectors->[$i], $index, $vectors->[ $i + 1 ] ) };
    return _tree_under_masks( $in_pair, $index, 2, 4, 8 );
}

# The top bit needs no shift, so it chooses first.
sub _blend ( $vectors, $places, $byte ) {
    my $index    = pshufb( $places, constant( chr $byte ) );
    my @choosers = map { { stride => 16 >> $_, bit => $_ ? psllw( $index, $_ ) : $index } } 0 .. 4;
    return vpermd( $index, _tree( sub ($i) { $vectors->[$i] }, \&vpblendvb, 0, @choosers ) );
}

sub _byte_everywhere ( $words, $byte ) {
    return pshufb( $words, constant( chr $byte ) ) if has('ssse3');
    return broadcast( $byte ? psrld( $words, 8 * $byte ) : $words, 1 );
}

# One set of masks picks a word from each eight vectors, and another picks among those words.
sub _mask ( $vectors, $places, $byte ) {
    my $index = _byte_everywhere( $places, $byte );
    my ( $low, $high ) = map { $index & constant( chr $_ ) } 0x1f, 0xe0;
    my @masks = map {
        pcmpeqb( $low, byte_constant( map { ($_) x 4 } 4 * $_ .. 4 * $_ + 3 ) )
    } 0 .. 7;
    my $found;
    for my $group ( 0 .. 7 ) {
        my $word;
        for my $i ( keys @masks ) {
            my $part = load( $vectors->[ 8 * $group + $i ] ) & $masks[$i];
            $word = $word ? $word | $part : $part;
        }
        $word &= pcmpeqb( $high, constant( chr 32 * $group ) );
        $found = $found ? $found | $word : $word;
    }
    $found |= pshufd( $found, $_ ) for 0x4e, 0xb1;
    return $found;
}

# Returns F as a sub. What this loads now goes stale if the schedule changes.
sub scanner ($keys) {
    my @boxes   = map { _vectors( $keys, $_ ) } 0 .. 3;
    my $look_up = has('avx512') ? \&_permute : has('avx2') ? \&_blend : \&_mask;
    return sub ($words) {
        my $places = paddb( $words, constant( chr $SKEW ) );
        my $entry  = sub ($box) { $look_up->( $boxes[$box], $places, 3 - $box ) };
        return paddd( paddd( $entry->(0), $entry->(1) ) ^ $entry->(2), $entry->(3) );
    };
}

1;
