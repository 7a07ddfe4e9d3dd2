# SHA-1 or SHA-2 of several messages at once, a message to each word of a vector: a chains_fn for
# blocks, and one for PBKDF2's iterations. %how has:
#
#   primitive, word_bytes, words (of the state)
#   rounds   sub ($word, @state), where $word->($t) gives the block's words in turn. It returns
#            the working variables
package sha_family::Lanes;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words);
use kernels::Declare;
use modes::Lanes     qw(lane_kernels pointer_table gather_lanes scatter_lanes);
use sha2::Definition qw(add_words);

our @EXPORT_OK = qw(digest_lane_kernels);

# The places of the 16 bytes at $offset, in the lanes that one vector gathers before it is
# transposed. $memory takes a lane's number.
sub _places ( $size, $memory, $offset ) {
    my $words = 16 / $size;
    my $for   = sub ($vector) {
        sub ($part) { $memory->( $part * $words + $vector )->plus($offset) }
    };
    return map { $for->($_) } 0 .. $words - 1;
}

sub _load_words ( $size, $memory, $offset ) {
    return transpose_words( map { gather_lanes($_) } _places( $size, $memory, $offset ) );
}

# Each lane's 64 bytes are read at once. Messages a page apart would otherwise push each other out
# of the cache between one part and the next.
sub _load_line ( $size, $memory, $offset ) {
    my @parts;
    for my $place ( _places( $size, $memory, $offset ) ) {
        my @lines = map { load( $place->($_) ) } 0 .. 3;
        for ( 1, 2 ) {
            @lines = map { ( vshufi32x4( @lines[ 0, 1 ], $_ ), vshufi32x4( @lines[ 2, 3 ], $_ ) ) }
                0x88, 0xdd;
        }
        push $parts[$_]->@*, $lines[$_] for 0 .. 3;
    }
    return map { transpose_words( $_->@* ) } @parts;
}

sub _load_state ( $how, $memory ) {
    my ( $size, $count ) = $how->@{qw(word_bytes words)};
    my @words;
    push @words, _load_words( $size, $memory, $size * @words ) while @words < $count;
    return @words[ 0 .. $count - 1 ];
}

# Zeros follow SHA-1's fifth word.
sub _store_state ( $how, $memory, @words ) {
    my $size   = $how->{word_bytes};
    my $offset = 0;
    while ( my @group = splice @words, 0, 16 / $size ) {
        my @places = _places( $size, $memory, $offset );
        push @group, zero() while @group < @places;
        scatter_lanes( $_, shift @places ) for transpose_words(@group);
        $offset += 16;
    }
    return;
}

sub _state_places ( $how, $memory ) {
    return map { $memory->plus( $_ * width() )->aligned } 0 .. $how->{words} - 1;
}

# Returns the next state, given a copy of @state in memory.
sub _absorb ( $how, $word, $copy, @state ) {
    my @after = $how->{rounds}->( $word, @state );
    return map { add_words( $how->{word_bytes}, shift @after, $_ ) } _state_places( $how, $copy );
}

sub _keep ( $how, $memory, @words ) {
    store( $_, shift @words ) for _state_places( $how, $memory );
    return;
}

sub _run ( $how, $chains, $steps ) {
    my $size = $how->{word_bytes};
    my ( $in, $digest ) = map { pointer_table( $chains, width() / $size, $_ ) } qw(in digest);
    my $digests = sub ($lane) { at( $digest->($lane) ) };
    my $before  = scratch( $how->{words} * width() );
    my @state   = _load_state( $how, $digests );
    my $done    = scalar_constant(0);
    my $load    = width() == 64 ? \&_load_line : \&_load_words;
    my @loaded;
    my $word = sub ($t) {
        push @loaded, $load->( $size, sub ($lane) { at( $in->($lane), 0, $done ) }, $size * $t )
            if $t == @loaded;
        return swap_lane_bytes( $loaded[$t], $size );
    };
    my $block = sub {
        _keep( $how, $before, @state );
        @state = _absorb( $how, $word, $before, @state );
        $done += 16 * $size;
    };

    repeat( $steps, [ \@state, \$done ], $block );
    return _store_state( $how, $digests, @state );
}

# Returns a function from a member of struct hmac_padding and a number to that word, in every lane.
sub _padding_words ( $size, $padding ) {
    my $words = scratch( size_of('hmac_padding') );
    my $swap  = sub {
        store( $words->plus( 16 * $_ ), swap_lane_bytes( at( $padding, 16 * $_ ), $size ) )
            for 0 .. size_of('hmac_padding') / 16 - 1;
    };
    at_width( 16, $swap );
    return sub ( $name, $t ) {
        $words->plus( offset_of( 'hmac_padding', $name ) + $size * $t )->splat($size);
    };
}

sub _iterate ( $how, $padding, $chains, $steps ) {
    my $size        = $how->{word_bytes};
    my $state_bytes = $how->{words} * width();
    my $chain       = pointer_table( $chains, width() / $size, 'hmac' );
    my $member      = sub ($name) {
        sub ($lane) { at( $chain->($lane), offset_of( 'hmac_chain', $name ) ) }
    };
    my $swapped = sub (@words) {
        map { swap_lane_bytes( $_, $size ) } @words;
    };
    my ( $pads, $sum ) = map { scratch( $_ * $state_bytes ) } 2, 1;
    my $fixed = _padding_words( $size, $padding );

    _keep( $how, $pads,                     _load_state( $how, $member->('pads.inner') ) );
    _keep( $how, $pads->plus($state_bytes), _load_state( $how, $member->('pads.outer') ) );
    _keep( $how, $sum,                      $swapped->( _load_state( $how, $member->('sum') ) ) );

    my @latest = $swapped->( _load_state( $how, $member->('latest') ) );
    my $word   = sub ($t) {
        return load( $fixed->( 'block', $t ) ) if $t > $#latest;
        return $latest[$t] & $fixed->( 'kept', $t ) | $fixed->( 'block', $t );
    };
    my $iteration = sub {
        my $pad  = address_of($pads);
        my $half = sub {
            my @state = map { load($_) } _state_places( $how, at($pad) );
            @latest = _absorb( $how, $word, at($pad), @state );
            $pad += $state_bytes;
        };
        repeat( 2, [ \@latest, \$pad ], $half );
        my @terms = @latest;
        store( $_, shift(@terms) ^ $_ ) for _state_places( $how, $sum );
    };

    repeat( $steps, [ \@latest ], $iteration );
    _store_state( $how, $member->('latest'), $swapped->(@latest) );
    return _store_state( $how, $member->('sum'), $swapped->( _state_places( $how, $sum ) ) );
}

sub digest_lane_kernels ( $targets, %how ) {
    lane_kernels(
        $targets, %how{primitive},
        lanes      => sub { width() / $how{word_bytes} },
        run_chains => sub ( $, $chains, $steps, $ ) { _run( \%how, $chains, $steps ) }
    );
    kernel_function( { $_->%*, constant_time => 1 },
        'iterate', 3, sub (@arguments) { _iterate( \%how, @arguments ) } )
        for $targets->@*;
    return;
}

1;
