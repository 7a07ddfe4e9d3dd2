package Bench::Charts;

# SVG with no background, in middle tones that show on light and dark pages alike.

use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(max min pairs);
use POSIX      qw(ceil floor log10);

our @EXPORT_OK = qw(ratio_chart curves_chart);

my $WIDTH  = 840;
my $INK    = '#737d87';
my @COLORS = ( '#2f81f7', '#c9741a', '#737d87' );
my @DASHES = ( 'none',    'none',    '5 4' );

sub element ( $name, $content, @attributes ) {
    my $attributes = join q{}, map {qq{ $_->[0]="$_->[1]"}} pairs @attributes;
    $attributes =~ s/([.]\d)\d+/$1/g;
    return "<$name$attributes>$content</$name>\n";
}

sub label ( $x, $y, $text, @attributes ) {
    return element(
        'text', $text =~ s/([<&])/'&#' . ord($1) . ';'/ger,
        x => $x,
        y => $y,
        @attributes
    );
}

sub grid_line ( $path, $opacity = 0.3 ) {
    return element( 'path', q{}, d => $path, stroke => $INK, opacity => $opacity );
}

sub picture ( $title, $height, $series, @parts ) {
    my $x = 0;
    for my $i ( keys @$series ) {
        push @parts,
            element(
            'path', q{},
            d                  => "M$x 38h22",
            stroke             => $COLORS[$i],
            'stroke-width'     => 3,
            'stroke-dasharray' => $DASHES[$i]
            ),
            label( $x + 28, 42, $series->[$i] );
        $x += 60 + 7 * length $series->[$i];
    }
    return element(
        'svg',
        join( q{},
            "\n", label( 0, 17, $title, 'font-size' => 15, 'font-weight' => 'bold' ), @parts ),
        xmlns         => 'http://www.w3.org/2000/svg',
        width         => $WIDTH,
        viewBox       => "0 0 $WIDTH $height",
        'font-family' => 'Helvetica, Arial, sans-serif',
        'font-size'   => 13,
        fill          => $INK,
    );
}

# Maps [$low, $high] to [$from, $to].
sub log_scale ( $low, $high, $from, $to ) {
    return sub ($value) { $from + ( $to - $from ) * log( $value / $low ) / log( $high / $low ) };
}

# Bars that start at 1 on a logarithmic scale. A row is a name and, for each series, a ratio or undef.
sub ratio_chart ( $title, $series, @rows ) {
    my ( $top, $bar, $row_height ) = ( 58, 12, 12 * @$series + 9 );
    my $bottom = $top + $row_height * @rows;
    my @ratios = grep {defined} map { @$_[ 1 .. $#$_ ] } @rows;
    my ( $low, $high ) = ( min( 1, @ratios ), max( 2, @ratios ) );
    my $x = log_scale( $low, $high, 185, $WIDTH - 55 );
    my @parts;
    for my $tick ( grep { $_ >= $low && $_ <= $high } 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100 ) {
        push @parts, grid_line( 'M' . $x->($tick) . " ${top}V$bottom", $tick == 1 ? 1 : 0.3 ),
            label( $x->($tick), $bottom + 16, "$tick\N{U+D7}", 'text-anchor' => 'middle' );
    }
    for my $i ( keys @rows ) {
        my ( $name, @values ) = $rows[$i]->@*;
        my $y = $top + $row_height * ( $i + 0.5 ) - $bar * grep( {defined} @values ) / 2 + 1;
        push @parts, label( 0, $top + $row_height * ( $i + 0.5 ) + 4, $name );
        for my $j ( grep { defined $values[$_] } keys @values ) {
            my $end = $x->( $values[$j] );
            push @parts,
                element(
                'path', q{},
                d    => 'M' . $x->(1) . " ${y}H${end}v" . ( $bar - 2 ) . 'H' . $x->(1),
                fill => $COLORS[$j]
                ),
                label( max( $end, $x->(1) ) + 5, $y + $bar - 3, $values[$j], 'font-size' => 11 );
            $y += $bar;
        }
    }
    return picture( $title, $bottom + 24, $series, @parts );
}

sub panel ( $x0, $y0, $name, @curves ) {
    my @xs = map { $_->[0] } map {@$_} @curves;
    my @ys = map { $_->[1] } map {@$_} @curves;
    my ( $lowest, $highest ) = ( floor( log10( min @ys ) ), ceil( log10( 1.01 * max @ys ) ) );
    my $x     = log_scale( min(@xs),    max(@xs),     $x0 + 48,  $x0 + 262 );
    my $y     = log_scale( 10**$lowest, 10**$highest, $y0 + 185, $y0 + 25 );
    my @parts = label( $x0 + 48, $y0 + 14, $name, 'font-weight' => 'bold' );
    for my $tick ( map { 10**$_ } $lowest .. $highest ) {
        push @parts, grid_line( 'M' . ( $x0 + 48 ) . q{ } . $y->($tick) . 'h214' ),
            label( $x0 + 43, $y->($tick) + 4, $tick, 'text-anchor' => 'end', 'font-size' => 11 );
    }
    for my $tick ( grep { $_ >= min(@xs) && $_ <= max(@xs) } map { 4**$_ } 0 .. 10 ) {
        my $text = $tick < 1024 ? $tick : sprintf '%dK', $tick / 1024;
        push @parts, grid_line( 'M' . $x->($tick) . q{ } . ( $y0 + 25 ) . 'v160' ),
            label( $x->($tick), $y0 + 200, $text, 'text-anchor' => 'middle', 'font-size' => 11 );
    }
    for my $i ( grep { $curves[$_]->@* } reverse keys @curves ) {
        my $points = join q{ }, map { $x->( $_->[0] ) . ',' . $y->( $_->[1] ) } $curves[$i]->@*;
        push @parts,
            element(
            'polyline', q{},
            points             => $points,
            fill               => 'none',
            stroke             => $COLORS[$i],
            'stroke-width'     => 2,
            'stroke-dasharray' => $DASHES[$i]
            );
    }
    return @parts;
}

# Small charts, three abreast, on logarithmic scales. Each is a name and, for each series, [x, y]s.
sub curves_chart ( $title, $series, @panels ) {
    my ( $top, $height ) = ( 56, 216 );
    return picture( $title, $top + $height * ceil( @panels / 3 ), $series,
        map { panel( $WIDTH / 3 * ( $_ % 3 ), $top + $height * int( $_ / 3 ), $panels[$_]->@* ) }
            keys @panels );
}

1;
