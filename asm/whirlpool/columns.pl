# Whirlpool by byte shuffles, for SSSE3 and AVX2: compress_fn, constant-time.
#
# A 16-byte lane holds columns n and n + 4, so ShiftColumns is a shuffle and MixRows mostly XORs whole
# vectors. A 32-byte vector has the key in one lane and the data in the other. The S-box is five
# lookups of 4 bits, and two more give its result times 4.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first);

use PerlAsm;
use PerlAsm::Scheduler;
use kernels::Declare;
use whirlpool::Definition qw(small_boxes times_factor round_constant rounds);

my ( $E, $E_INVERSE, $R ) = small_boxes();
my @COLUMN_ORDER = ( 0, 4, 1, 5, 2, 6, 3, 7 );

# Doubling is an instruction shorter if it leaves this in every byte. The S-box's result then gets a
# third of the same, which MixRows triples.
my $REDUCTION = times_factor( 2, 0x80 );
my $OFFSET    = first { times_factor( 3, $_ ) == $REDUCTION } 0 .. 255;

sub look_up ( $nibbles, @entries ) { return pshufb( byte_constant(@entries), $nibbles ) }

# Between four vectors of two rows and four of two columns, which come in @order.
sub transpose ( $order, @pairs ) {
    my $zip = byte_constant( map { ( $_, $_ + 8 ) } $order->@* );
    @pairs = map { pshufb( $_, $zip ) } @pairs;
    my @low  = map { punpcklwd( @pairs[ $_, $_ + 1 ] ) } 0, 2;
    my @high = map { punpckhwd( @pairs[ $_, $_ + 1 ] ) } 0, 2;
    return map { ( punpckldq( $_->@* ), punpckhdq( $_->@* ) ) } \@low, \@high;
}

sub load_columns ($pointer) {
    my @rows = map { at( $pointer, 16 * $_ ) } 0 .. 3;
    return at_width( 16, sub { transpose( \@COLUMN_ORDER, @rows ) } );
}

sub store_columns ( $pointer, @columns ) {
    my @place_of;
    @place_of[@COLUMN_ORDER] = 0 .. 7;
    my $in_order = byte_constant( @place_of, map { $_ + 8 } @place_of );
    my @rows     = transpose( [ 0 .. 7 ], @columns );
    store( at( $pointer, 16 * $_ ), pshufb( $rows[$_], $in_order ) ) for keys @rows;
    return;
}

# ShiftColumns and the S-box, times 1 and 4, on columns $column and $column + 4 in that order.
sub substitute ( $state, $column ) {
    my @from;
    for my $each ( $column, $column ^ 4 ) {
        push @from, map { 8 * ( $each >> 2 ) + ( $_ - $each ) % 8 } 0 .. 7;
    }
    my $vector = pshufb( $state->[ $column % 4 ], byte_constant(@from) );
    my $nibble = constant("\x0f");
    my $high   = look_up( psrlw( $vector, 4 ) & $nibble, $E->@* );
    my $low    = look_up( $vector & $nibble,             $E_INVERSE->@* );
    my $shared = look_up( $high ^ $low,                  $R->@* );
    $_ ^= $shared for $high, $low;

    my $times = sub ( $factor, $addend ) {
        look_up( $high, map { times_factor( $factor, $_ << 4 ) ^ $addend } $E->@* )
            ^ look_up( $low, map { times_factor( $factor, $_ ) } $E_INVERSE->@* );
    };
    return $times->( 1, $OFFSET ), $times->( 4, 0 );
}

# The vector that starts with a column, from a hash that has it or the one four further on.
sub from_column ( $vectors, $column ) {
    return $vectors->{ $column % 8 } //= pshufd( $vectors->{ ( $column + 4 ) % 8 }, 0x4e );
}

# A round on four vectors, with an addend for each. With m for a move by one column, the circulant
# (1, 1, 4, 1, 8, 5, 2, 9) is
#   (1 + 2 m^2) v + (1 + m + m^3) w,  where v = 4 m^2 (1 + m^3) + m^4 and w = 1 + m^4.
# Columns are taken three apart, in which order v needs the fewest swaps.
sub keyed_round ( $state, $addends ) {
    my ( %once, %four_times, %v, %twice_v, @w );
    for my $column ( 3, 6, 1, 4 ) {
        ( $once{$column}, $four_times{$column} ) = substitute( $state, $column );
        $w[ $column % 4 ] = $once{$column} ^ from_column( \%once, $column + 4 );
    }
    for my $column ( 0, 3, 6, 1 ) {
        $v{$column} = xor_all(
            from_column( \%four_times, $column - 2 ),
            from_column( \%four_times, $column - 5 ),
            from_column( \%once,       $column - 4 )
        );
        $twice_v{$column} = look_up( $v{$column}, $REDUCTION ) ^ paddb( @v{ $column, $column } );
    }
    my @pairs = ( $w[0] ^ $w[1], $w[2] ^ $w[3] );
    return map {
        xor_all(
            $w[ $_ ^ 3 ],
            $addends->[$_],
            $pairs[ $_ >> 1 ],
            from_column( \%v,       $_ ),
            from_column( \%twice_v, $_ - 2 )
        )
    } 0 .. 3;
}

# The state is the key and then the data, in eight vectors or in the lanes of four.
sub one_round ( $constants, @state ) {
    my @constants = map { at( $constants, width() * $_ )->aligned } 0 .. 3;
    my @keyed     = keyed_round( [ splice @state, 0, 4 ], \@constants );
    return @keyed, keyed_round( \@state, \@keyed ) if width() == 16;
    return map { $_ ^ insert_lane( constant("\0"), $_->as(16), 1 ) } @keyed;
}

sub round_constants () {
    my $bytes = q{};
    for my $round ( 0 .. rounds() - 1 ) {
        my @row = round_constant($round);
        $bytes .= pack 'a' . width(), pack 'C x7 C', @row[ $_, $_ + 4 ] for 0 .. 3;
    }
    return table($bytes);
}

sub compress_block ( $hash, $in ) {
    my @message = load_columns($in);
    my @start   = map { $hash->[$_] ^ $message[$_] } 0 .. 3;
    my @state
        = width() == 16 ? ( $hash->@*, @start ) : map { join_lanes( $hash->[$_], $start[$_] ) }
        0 .. 3;

    my $constants = address_of( round_constants() );
    my $round     = sub {
        @state
            = scheduled( sub { one_round( $constants, @state ) }, registers => 14, reach => 100 );
        $constants += 4 * width();
    };
    repeat( rounds(), [ \@state, \$constants ], $round );

    my @data = width() == 16 ? @state[ 4 .. 7 ] : map { extract_lane( $_, 1 ) } @state;
    return map { $data[$_] ^ $start[$_] } 0 .. 3;
}

sub compress ( $state, $in, $blocks ) {
    my @hash = load_columns($state);
    repeat( $blocks, [ \@hash, \$in ], sub { @hash = compress_block( \@hash, $in ); $in += 64 } );
    return at_width( 16, sub { store_columns( $state, @hash ) } );
}

my @TARGETS = (
    { name => 'whirlpool-shuffle-avx2',  features => ['avx2'] },
    { name => 'whirlpool-shuffle-ssse3', features => ['ssse3'] },
);

for my $target (@TARGETS) {
    my %kernel = ( $target->%*, primitive => 'whirlpool_digest', constant_time => 1 );
    declare_kernel( hash => \%kernel );
    kernel_function( \%kernel, 'compress', 3, \&compress );
}
write_kernels();
