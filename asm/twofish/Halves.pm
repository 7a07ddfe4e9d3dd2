# Twofish's S-boxes and MDS matrix on vectors in which each 8 bytes are half of a block, the two
# words of one round. No address is secret.
package twofish::Halves;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::GF2     qw(gfni_matrix);
use twofish::Algebra qw(mds_row mds_scaling);
use twofish::Layout  qw(sbox_at);
use twofish::Lookup  qw(look_up);
use twofish::Mds     qw(scaled);

our @EXPORT_OK = qw(g_of_halves);

my $NOTHING = 0x80;    # as an index of pshufb

# Where an S-box's input lies, for each of four words. The odd words are taken as rotated.
sub _place_of ( $word, $box ) { return 4 * $word + ( $box - $word % 2 ) % 4 }

sub _sorted_place_of ( $word, $box ) { return 4 * $box + $word }

sub _places_mask ($box) {
    my @places = (0) x 16;
    $places[ _place_of( $_, $box ) ] = 0xff for 0 .. 3;
    return byte_constant(@places);
}

# Every byte goes through all four S-boxes, and keeps the entry that its place calls for.
sub _by_rows ( $keys, $half ) {
    my @kept = map { ( look_up( sbox_at( $keys, $_ ), $half ) )[0] & _places_mask($_) } 0 .. 3;
    return ( $kept[0] ^ $kept[1] ) ^ ( $kept[2] ^ $kept[3] );
}

# Likewise. The top bit chooses last, spread by GFNI, since a mask is slow to make.
sub _by_permutes ( $quarters, $half ) {
    my $index   = widen( $half, 64 );
    my $is_high = gf2p8affineqb( $half, byte_constant(0x80), 0 );
    my @kept;
    for my $box ( 0 .. 3 ) {
        for my $top ( 0, 1 ) {
            my @table   = $quarters->@[ map { 4 * $box + 2 * $top + $_ } 0, 1 ];
            my $entries = vpermi2b( $index, @table )->as( width() );
            $kept[$top]
                = $box ? select_bits( _places_mask($box), $entries, $kept[$top] ) : $entries;
        }
    }
    return unfused( select_bits( $is_high, map { unfused($_) } reverse @kept ) );
}

# Each lane's sum over its rows of an S-box: the even ones in the first, and the odd in the second.
# Saturation sets an index's top bit, for which pshufb gives zero, in all rows but its own.
sub _scan ( $keys, $bytes, @boxes ) {
    my @sums;
    for my $start ( map { 32 * $_ } 0 .. 7 ) {
        my $index = $bytes ^ byte_constant( map { ($_) x 16 } $start, $start + 16 );
        $index = paddusb( $index, constant("\x70") );
        for my $i ( keys @boxes ) {
            my $found = pshufb( load( sbox_at( $keys, $boxes[$i] )->plus($start) ), $index );
            $sums[$i] = xor_all( $sums[$i] // (), $found );
        }
    }
    return @sums;
}

sub _lanes_xored ($vector) { return $vector ^ vperm2i128( $vector, $vector, 1 ) }

# Both lanes hold the same halves. Their bytes are sorted by S-box, and so are the results. Two
# vectors then share the lookups.
sub _by_lanes ( $keys, @halves ) {
    my @order  = map { _place_of( $_ % 4, $_ >> 2 ) } 0 .. 15;
    my @sorted = map { pshufb( $_, byte_constant(@order) ) } @halves;
    if ( @sorted == 1 ) {
        my @sums = _scan( $keys, @sorted, 0 .. 3 );
        return _lanes_xored(
            vpblendd( vpblendd( @sums[ 0, 1 ], 0x22 ), vpblendd( @sums[ 2, 3 ], 0x88 ), 0xcc ) );
    }
    my @found = map { _lanes_xored( vpblendd( _scan( $keys, $_->@* ), 0xcc ) ) }
        [ punpckldq(@sorted), 0, 1 ], [ punpckhdq(@sorted), 2, 3 ];
    return map { shufps( @found, $_ ) } 0x88, 0xdd;
}

sub _products ($entries) {
    return map { $_ => scaled( $entries, $_ ) } 5, 7, 4 if has('gfni');
    my @nibbles = map { $_ & constant("\x0f") } $entries, psrlw( $entries, 4 );
    my %times;
    for my $factor ( 5, 7 ) {
        my @rows = unpack '(a16)2', pack 'C*',
            mds_scaling($factor)->@[ 0 .. 15, map { 16 * $_ } 0 .. 15 ];
        $times{$factor} = xor_all( map { pshufb( constant( $rows[$_] ), $nibbles[$_] ) } 0, 1 );
    }
    return %times, 1 => $entries;
}

# For each row of the matrix, pairs of a product and the S-box whose entry it takes. Without GFNI,
# 4 is 5 + 1, and the entry itself is there early.
sub _row_terms ($row) {
    my @factors = mds_row($row);
    return map { [ $factors[$_], $_ ] } 0 .. 3 if has('gfni');
    return map { $factors[$_] == 4 ? ( [ 5, $_ ], [ 1, $_ ] ) : [ $factors[$_], $_ ] } 0 .. 3;
}

# Brings to each row its $nth term by $factor, if it has one.
sub _gather ( $products, $place_of, $factor, $nth ) {
    my @from;
    for my $byte ( 0 .. 15 ) {
        my $term = ( grep { $_->[0] == $factor } _row_terms( $byte % 4 ) )[$nth];
        push @from, $term ? $place_of->( $byte >> 2, $term->[1] ) : $NOTHING;
    }
    return pshufb( $products->{$factor}, byte_constant(@from) );
}

# One block has its half in both qwords, which GFNI can scale by 5 and by 7 at once. Each row has
# three such terms, and one of 4.
sub _apply_mds_to_copies ($entries) {
    my $matrices = byte_constant( map { gfni_matrix( mds_scaling($_) ) } 5, 7 );
    my @products = ( gf2p8affineqb( $entries, $matrices, 0 ), scaled( $entries, 4 ) );
    my @orders;
    for my $byte ( 0 .. 15 ) {
        my @terms = sort { $b->[0] <=> $a->[0] } _row_terms( $byte % 4 );
        $orders[$_][$byte]
            = _place_of( $byte % 8 >> 2, $terms[$_][1] ) + ( $terms[$_][0] == 7 ? 8 : 0 )
            for keys @terms;
    }
    my @terms
        = map { pshufb( $products[ $_ == 3 ? 1 : 0 ], byte_constant( $orders[$_]->@* ) ) } 0 .. 3;
    return unfused( $terms[0] ^ $terms[1] ) ^ $terms[2] ^ $terms[3];
}

sub _apply_mds ( $entries, $place_of ) {
    return _apply_mds_to_copies($entries) if has('gfni') && width() == 16;

    my $products = { _products($entries) };
    my $term     = sub (@which) { _gather( $products, $place_of, @which ) };
    my $first    = $term->( 5, 0 ) ^ $term->( 5, 1 );
    return unfused( $first ^ $term->( 7, 0 ) ) ^ $term->( 7, 1 ) ^ $term->( 4, 0 ) if has('gfni');
    $first ^= $term->( 1, 0 ) ^ $term->( 5, 2 );
    return $first ^ ( $term->( 7, 0 ) ^ $term->( 7, 1 ) );
}

# Returns a sub that applies g to the words of some vectors. The keys are the schedule with AVX2 or
# VBMI, and the rows of twofish::Layout without.
sub g_of_halves ($keys) {
    if ( has('vbmi') ) {
        my @quarters = map { sbox_at( $keys, 0 )->plus( 64 * $_ )->sized(64) } 0 .. 15;
        $quarters[ 2 * $_ ] = load( $quarters[ 2 * $_ ], 64 ) for 0 .. 7;
        return sub ($half) { _apply_mds( _by_permutes( \@quarters, $half ), \&_place_of ) };
    }
    return sub ($half) { _apply_mds( _by_rows( $keys, $half ), \&_place_of ) }
        if !has('avx2');
    return sub (@halves) {
        map { _apply_mds( $_, \&_sorted_place_of ) } _by_lanes( $keys, @halves );
    };
}

1;
