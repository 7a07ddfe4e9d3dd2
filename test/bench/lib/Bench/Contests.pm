package Bench::Contests;

# The figures of docs/performance.md that set us against the peers, through EVP.
# Each function takes a Bench::Session and returns Markdown.

use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(reduce uniq);

use Bench::Charts qw(ratio_chart curves_chart);
use Bench::Page   qw(markdown_table);

our @EXPORT_OK = qw(bulk packets lengths tiers required key_setup threads);

my $BULK_BYTES = 16_384;
my $LEAST_TIE  = 0.97;

my @CIPHERS  = qw(AES-128 ARIA-128 BF CAMELLIA-128 DES-EDE3 KASUMI MISTY1 SERPENT-256 SM4 TWOFISH-256);
my @DIGESTS  = qw(SHA1 SHA2-256 SHA2-512 WHIRLPOOL);
my @PARALLEL = sort qw(AES-128-GCM CHACHA20-POLY1305), map {"$_-CTR"} @CIPHERS;
my @AES      = qw(AES-128-CCM AES-128-OCB AES-128-XTS AES-256-GCM AES-256-GCM-SIV);
my @BULK     = ( sort( @PARALLEL, @AES, 'CHACHA20' ), ( map {"$_-CBC"} @CIPHERS ), @DIGESTS );
my @PACKET_BYTES = ( 64, 576, 1504 );

# Patterns for these names and no others.
sub exactly (@names) {
    return map {s/^(.)/[$1]/r} @names;
}

# The timed rows, by algorithm, in the order of @$names.
sub rows_for ( $session, $names, @arguments ) {
    my %rows;
    push $rows{ $_->{algorithm} }->@*, $_
        for grep { $_->{kernel} } $session->rows( @arguments, exactly(@$names) );
    return grep {defined} @rows{@$names};
}

sub closest (@rows) {
    return reduce { $b->{ratio} < $a->{ratio} ? $b : $a } grep { $_->{ratio} } @rows;
}

sub rounded ( $row = undef ) {
    return $row && sprintf $row->{ratio} < 10 ? '%.2f' : '%.1f', $row->{ratio};
}

sub ratio ( $row = undef, @ ) {
    return q{} if !$row || !$row->{ratio};
    return sprintf $row->{ratio} < $LEAST_TIE ? '**%s**' : '%s', rounded($row);
}

sub peers_in (@groups) {
    return uniq sort grep {length} map { $_->{peer} } map {@$_} @groups;
}

sub against ( $peer, @rows ) {
    return grep { $_->{peer} eq $peer } @rows;
}

sub short_name ($peer) {
    return $peer =~ s/(\d+[.]\d+)[.]\S+/$1/r;
}

sub speed_up_chart ( $host, @groups ) {
    my @bars;
    for my $group ( grep { closest(@$_) } @groups ) {
        my ($stock) = against( $host, @$group );
        push @bars, [ $group->[0]{algorithm}, rounded( closest(@$group) ), rounded($stock) ];
    }
    return ratio_chart(
        'Speed-up on 16 KiB of data',
        [
            'against the fastest peer',
            'against ' . short_name($host) . ', where it has the algorithm'
        ],
        sort { $b->[1] <=> $a->[1] } @bars
    );
}

sub fastest_peer (@rows) {
    return short_name( ( closest(@rows) // $rows[0] )->{peer} );
}

sub bulk ($session) {
    my @groups  = rows_for( $session, \@BULK, '--each-peer' );
    my @hosts   = grep {/\AOpenSSL/} peers_in(@groups);
    my @charted = grep { $_->[0]{algorithm} !~ /CBC|CCM|AES-256/ } @groups;
    my $row_of  = sub (@rows) {
        return [
            $rows[0]->@{qw(algorithm MB/s)},
            ( map { ratio( against( $_, @rows ) ) } @hosts ),
            ratio( closest(@rows) ),
            fastest_peer(@rows)
        ];
    };

    $session->draw( 'speed-up.svg', speed_up_chart( $session->host, @charted ) );
    return markdown_table(
        [ qw(Algorithm MB/s), ( map { short_name($_) } @hosts ), 'Fastest peer', 'Which' ],
        map { $row_of->(@$_) } @groups );
}

# The ratio to the host, and then to the fastest peer.
sub packet_cell ( $session, $bytes, @rows ) {
    @rows = grep { $_->{bytes} == $bytes } @rows;
    return ( ratio( against( $session->host, @rows ) ) || q{-} ) . q{/} . ratio( closest(@rows) );
}

sub packets ($session) {
    my @groups
        = rows_for( $session, \@PARALLEL, '--each-peer', '--bytes', join ',', @PACKET_BYTES );
    my @rows;
    for my $group (@groups) {
        push @rows,
            [ $group->[0]{algorithm}, map { packet_cell( $session, $_, @$group ) } @PACKET_BYTES ];
    }
    return markdown_table( [ 'Algorithm', map {"$_ bytes"} @PACKET_BYTES ], @rows );
}

sub curve ( $column, @rows ) {
    return [ map { [ $_->@{ 'bytes', $column } ] } grep { $_ && $_->{$column} } @rows ];
}

sub lengths ($session) {
    my @lengths = map { 2**$_ } 4 .. 14;
    my @options = ( '--each-peer', '--bytes', join ',', @lengths );
    my @panels;
    for my $group ( rows_for( $session, \@PARALLEL, @options ) ) {
        my %by_length;
        push $by_length{ $_->{bytes} }->@*, $_ for @$group;
        push @panels,
            [
            $group->[0]{algorithm},
            curve( 'MB/s',      map { $_->[0] } @by_length{@lengths} ),
            curve( 'peer MB/s', map { closest(@$_) } @by_length{@lengths} ),
            curve( 'peer MB/s', against( $session->host, @$group ) ),
            ];
    }
    my @series = ( 'sliced', 'the fastest peer at each length', short_name( $session->host ) );
    $session->draw( 'lengths.svg',
        curves_chart( 'MB/s against bytes in a call', \@series, @panels ) );
    return "![Throughput against length for each cipher](lengths.svg)\n";
}

sub tiers ($session) {
    my @tiers = qw(avx2 avx ssse3 sse2 no-aesni);
    my @names = ( @PARALLEL, @DIGESTS );
    my %needs = ( avx2 => 'avx2', avx => 'avx', ssse3 => 'ssse3' );
    my %cells;
    @tiers = grep { !$needs{$_} || $session->has_feature( $needs{$_} ) } @tiers;
    for my $tier (@tiers) {
        $cells{$_}{$tier} = 'default' for @names;
        for my $row ( map {@$_} rows_for( $session, \@names, '--tier', $tier ) ) {
            $cells{ $row->{algorithm} }{$tier} = ratio($row);
        }
    }
    return markdown_table( [ 'Algorithm', @tiers ], map { [ $_, $cells{$_}->@{@tiers} ] } @names );
}

# Each setting has a run of its own, so cycles are compared: the clock may differ between runs.
sub speed_ratio ( $row, $other ) {
    return ratio( { ratio => $other->{'cycles/B'} / $row->{'cycles/B'} } );
}

sub required ($session) {
    my ( %rows, @table );
    for my $setting (qw(standard preferred required)) {
        my @options = ( '--host-only', $setting eq 'standard' ? () : "--$setting" );
        $rows{ $_->[0]{algorithm} }{$setting} = $_->[0] for rows_for( $session, \@BULK, @options );
    }
    for my $name (@BULK) {
        my ( $default, $preferred, $required ) = $rows{$name}->@{qw(standard preferred required)};
        next if !$default || !$preferred || !$required;
        my $loses_tables = $default->{kernel} ne $preferred->{kernel};
        my $loses_cache  = $name =~ /^AES-\d+-(?:CTR|GCM)$/;
        next if !$loses_tables && !$loses_cache;
        push @table,
            [
            $name,
            $loses_tables ? speed_ratio( $default, $preferred ) : 'same',
            ratio($default),
            $loses_cache ? speed_ratio( $required, $default ) : 'same',
            ];
    }
    my @ratios = (
        'Default to `preferred`',
        'Default to ' . short_name( $session->host ),
        '`required` to default'
    );
    return markdown_table( [ 'Algorithm', @ratios ], @table );
}

sub key_setup ($session) {
    return markdown_table(
        [
            'Algorithm',    'Cycles',
            'Fastest peer', 'Ratio',
            'Ratio to ' . short_name( $session->host )
        ],
        map {
            [
                $_->[0]->@{qw(algorithm cycles)},
                fastest_peer(@$_),
                ratio( closest(@$_) ),
                ratio( against( $session->host, @$_ ) )
            ]
        } rows_for( $session, \@PARALLEL, 'keys', '--each-peer' )
    );
}

sub threads ($session) {
    my @names   = qw(AES-128-GCM CAMELLIA-128-CTR DES-EDE3-CTR SHA2-256);
    my @groups  = rows_for( $session, \@names, 'threads', '--bytes', "64,$BULK_BYTES" );
    my ($where) = $session->remarks('threads');
    return "This run was $where.\n" if !@groups;
    return "This run was $where.\n\n" . markdown_table(
        [ 'Algorithm', '64 bytes', '16 KiB' ],
        map {
            [ $_->[0]{algorithm}, map { $_->{ratio} . ( $_->{note} && " ($_->{note})" ) } @$_ ]
        } @groups
    );
}

1;
