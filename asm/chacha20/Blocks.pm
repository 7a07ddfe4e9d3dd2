# The keystream of one pass. Blocks are held in two ways, and a pass may have both:
#
#   a set    four vectors, the rows of a block in each 128-bit lane. Few blocks fill it, but its
#            diagonal rounds take three shuffles
#   a batch  sixteen vectors, each with one word of every block. It holds as much as four sets
package chacha20::Blocks;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words);

our @EXPORT_OK = qw(first_counter head_start);

my $CONSTANT      = 'expand 32-byte k';
my $COUNTER_WORD  = 12;
my $DOUBLE_ROUNDS = 10;
my ( $COLUMNS, $DIAGONALS ) = ( 0, 1 );    # the two kinds of round
my @ROTATIONS = ( [ 16, 12 ], [ 8, 7 ] );

sub _blocks_in_set () { return width() / 16 }

sub _input_word ( $stream, $word ) {
    return table($CONSTANT)->plus( 4 * $word ) if $word < 4;
    return at( $stream, offset_of( 'chacha20', 'key' ) + 4 * ( $word - 4 ) )
        if $word < $COUNTER_WORD;
    return at( $stream, offset_of( 'chacha20', 'counter' ) + 4 * ( $word - $COUNTER_WORD ) );
}

# The input of set $n. `counter` is the last row of set 0.
sub _input_rows ( $self, $n ) {
    my $counter = $self->{counter};
    $counter = paddd( $counter, constant( pack 'V4', $n * _blocks_in_set(), 0, 0, 0 ) ) if $n;
    return constant($CONSTANT),
        ( map { broadcast( _input_word( $self->{stream}, $_ ), 16 ) } 4, 8 ), $counter;
}

# Word i of a lane belongs to set i of the batch.
sub _input_words ( $self, $first_set ) {
    my @places = map { _input_word( $self->{stream}, $_ ) } 0 .. 15;
    $places[$_] = $self->{head_start}->plus( 4 * $_ )
        for $self->{head_start} ? grep { $_ % 4 } 0 .. 15 : ();

    my @words = map { broadcast( $_, 4 ) } @places;
    $words[$COUNTER_WORD] = paddd( pshufd( $self->{counter}, 0 ),
        constant( pack 'V4', map { ( $first_set + $_ ) * _blocks_in_set() } 0 .. 3 ) );
    return \@words;
}

sub first_counter ($stream) {
    my $row = broadcast( _input_word( $stream, $COUNTER_WORD ), 16 );
    return $row if _blocks_in_set() == 1;
    return paddd( $row, constant( pack 'V*', map { ( $_, 0, 0, 0 ) } 0 .. _blocks_in_set() - 1 ) );
}

# Takes the `stream`, its `counter` as first_counter makes it, and a shape's `batches`, `sets` and
# `lag`. A pass without sets may take a `head_start`.
sub new ( $package, %pass ) {
    my $self = bless {%pass}, $package;
    $self->{words} = [ map { $self->_input_words( 4 * $_ ) } 0 .. $pass{batches} - 1 ];
    $self->{rows}
        = [ map { [ $self->_input_rows( 4 * $pass{batches} + $_ ) ] } 0 .. $pass{sets} - 1 ];
    return $self;
}

sub _quarter_round ( $x, $a_at, $b_at, $c_at, $d_at ) {
    for my $rotation (@ROTATIONS) {
        $x->[$a_at] = paddd( $x->[$a_at], $x->[$b_at] );
        $x->[$d_at] = rotate_lanes_left( $x->[$d_at] ^ $x->[$a_at], $rotation->[0] );
        $x->[$c_at] = paddd( $x->[$c_at], $x->[$d_at] );
        $x->[$b_at] = rotate_lanes_left( $x->[$b_at] ^ $x->[$c_at], $rotation->[1] );
    }
    return;
}

# The second row is ready last, so the other three turn to meet it.
sub _round_of_set ( $rows, $is_diagonal ) {
    my %turns = ( 0 => $is_diagonal ? 0x39 : 0x93, 3 => 0x4e, 2 => $is_diagonal ? 0x93 : 0x39 );
    _quarter_round( $rows, 0 .. 3 );
    $rows->[$_] = pshufd( $rows->[$_], $turns{$_} ) for 0, 3, 2;
    return;
}

sub _quarter_of_batch ( $words, $column, $is_diagonal ) {
    return _quarter_round( $words, map { 4 * $_ + ( $column + $is_diagonal * $_ ) % 4 } 0 .. 3 );
}

# Each quarter round stays `lag` instructions behind the last, so that they want different ports.
sub _round ( $self, $is_diagonal, @columns ) {
    my @quarters;
    @columns = map { ( $_ - $is_diagonal ) % 4 } 0 .. 3 if !@columns;
    for my $words ( $self->{words}->@* ) {
        for my $column (@columns) {
            push @quarters, sub { _quarter_of_batch( $words, $column, $is_diagonal ) };
        }
    }
    for my $rows ( $self->{rows}->@* ) {
        push @quarters, sub { _round_of_set( $rows, $is_diagonal ) };
    }
    return stagger( $self->{lag}, sub ($quarter) { $quarter->() }, @quarters );
}

# The counter is in the first column, so the others have the same first round in every block.
sub head_start ($stream) {
    my $words = scratch(64);
    at_width(
        16,
        sub {
            my @rows = map { load( _input_word( $stream, 4 * $_ ) ) } 0 .. 3;
            _quarter_round( \@rows, 0 .. 3 );
            store( $words->plus( 16 * $_ ), $rows[$_] ) for 0 .. 3;
        }
    );
    return $words;
}

# $repeat is `repeat`, or something like it.
sub run_rounds ( $self, $repeat ) {
    my @carried = $self->@{qw(words rows)};
    return $repeat->( $DOUBLE_ROUNDS, \@carried,
        sub { $self->_round($_) for $COLUMNS, $DIAGONALS } )
        if !$self->{head_start};

    $self->_round( $COLUMNS, 0 );    # the counter's column alone
    $repeat->( $DOUBLE_ROUNDS - 1, \@carried, sub { $self->_round($_) for $DIAGONALS, $COLUMNS } );
    return $self->_round($DIAGONALS);
}

# Each block of a set, as the vectors that it has in memory.
sub _in_order (@rows) {
    return \@rows if width() == 16;
    if ( width() == 32 ) {
        my ( $select, @choices )
            = has('avx512') ? ( \&vshufi32x4, 0, 3 ) : ( \&vperm2i128, 0x20, 0x31 );
        return map { [ $select->( @rows[ 0, 1 ], $_ ), $select->( @rows[ 2, 3 ], $_ ) ] } @choices;
    }

    my @halves = map { [ vshufi32x4( @rows[ 0, 1 ], $_ ), vshufi32x4( @rows[ 2, 3 ], $_ ) ] } 0x44,
        0xee;
    return map { ( [ vshufi32x4( $_->@*, 0x88 ) ], [ vshufi32x4( $_->@*, 0xdd ) ] ) } @halves;
}

# After the rounds, calls $take with each block's number and vectors.
sub each_block ( $self, $take ) {
    my ( $sets, $blocks ) = ( 0, 0 );
    my $finish = sub (@rows) {
        my @input = $self->_input_rows( $sets++ );
        $take->( $blocks++, $_->@* ) for _in_order( map { paddd( $rows[$_], $input[$_] ) } 0 .. 3 );
    };
    for my $words ( $self->{words}->@* ) {
        my @by_row = map { [ transpose_words( $words->@[ 4 * $_ .. 4 * $_ + 3 ] ) ] } 0 .. 3;
        for my $n ( 0 .. 3 ) {
            $finish->( map { $_->[$n] } @by_row );
        }
    }
    $finish->( $_->@* ) for $self->{rows}->@*;
    return;
}

1;
