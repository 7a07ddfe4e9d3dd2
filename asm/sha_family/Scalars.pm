# A kernel of SHA-1 or SHA-2 whose rounds are in general registers, and its schedule in vectors.
#
# The two lanes of a vector schedule two blocks at once, among the first block's rounds. The sums
# of words and constants wait in a list, where the second block's rounds find theirs ready. That
# takes long to start, so a short run goes a block at a time. %how has:
#
#   name, word_bytes, digest_sizes, list_bytes
#   lone_block       sub ($words, @w), from the state's words and the block's vectors
#   first_of_pair    sub ($list, $words, @w)
#   second_of_pair   sub ($list, $words). Each of the three returns the working variables
package sha_family::Scalars;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kernels::Declare;
use sha_family::Serial qw(block_pieces define_finish_and_iterate);

our @EXPORT_OK = qw(scalar_kernel);

sub _places ( $how, $state ) {
    my $size = $how->{word_bytes};
    return map { at( $state, $size * $_ ) } 0 .. $how->{digest_sizes}[0] / $size - 1;
}

sub _load_state ( $how, $state ) {
    return map { load_scalar( $_, $how->{word_bytes} ) } _places( $how, $state );
}

sub _add_state ( $how, $state, @variables ) {
    return map { shift(@variables) + $_ } _places( $how, $state );
}

sub _store_state ( $how, $state, @words ) {
    store( $_, shift @words ) for _places( $how, $state );
    return;
}

# Returns the next state's words.
sub _absorb_block ( $how, $state, @pieces ) {
    my $body = sub ( $from, @w ) {
        _add_state( $how, $from, $how->{lone_block}->( [ _load_state( $how, $from ) ], @w ) );
    };
    return subroutine( "$how->{name}_block", $body, $state,
        map { swap_lane_bytes( $_, $how->{word_bytes} ) } @pieces );
}

sub _digest_pieces (@words) {
    my $size = $words[0]->bytes;
    my @pieces;
    while ( my ( $first, @rest ) = splice @words, 0, 16 / $size ) {
        my $piece = to_vector($first);
        $piece = insert_element( $piece, $rest[$_], 1 + $_, $size ) for keys @rest;
        push @pieces, swap_lane_bytes( $piece, $size );
    }
    return \@pieces;
}

sub _compress_singly ( $how, $state, $in, $blocks ) {
    my $step = sub {
        my @pieces = block_pieces( $in, $how->{block_bytes} );
        _store_state( $how, $state, _absorb_block( $how, $state, @pieces ) );
        $in += $how->{block_bytes};
    };
    return repeat( $blocks, [ \$in ], $step );
}

sub _load_pair ( $how, $one, $other ) {
    my @high = block_pieces( $other, $how->{block_bytes} );
    return map { swap_lane_bytes( $_, $how->{word_bytes} ) }
        map    { insert_lane( widen( load( $_, 16 ) ), shift @high, 1 ) }
        block_pieces( $one, $how->{block_bytes} );
}

sub _compress_in_pairs ( $how, $state, $in, $blocks ) {
    my $list      = scratch( $how->{list_bytes} );
    my @words     = _load_state( $how, $state );
    my $carried   = [ \@words, \$in, \$blocks ];
    my $end_block = sub (@variables) {
        _store_state( $how, $state, @words = _add_state( $how, $state, @variables ) );
        $in     += $how->{block_bytes};
        $blocks -= 1;
    };
    my $pair = sub {
        my @w = _load_pair( $how, $in, select_if( $blocks > 1, $in + $how->{block_bytes}, $in ) );
        $end_block->( $how->{first_of_pair}->( $list, \@words, @w ) );
        branch( $blocks != 0,
            $carried, sub { $end_block->( $how->{second_of_pair}->( $list, \@words ) ) } );
        return $blocks != 0;
    };
    return do_while( $carried, $pair );
}

sub scalar_kernel ( $target, %how ) {
    my %kernel = ( $target->%*, constant_time => 1 );
    $how{block_bytes} = 16 * $how{word_bytes};

    declare_kernel( hash => \%kernel );
    kernel_function( { %kernel, width => 32 },
        'compress', 3, sub (@arguments) { _compress_in_pairs( \%how, @arguments ) } );
    kernel_function( { %kernel, width => 16 },
        'compress_short', 3, sub (@arguments) { _compress_singly( \%how, @arguments ) } );
    return define_finish_and_iterate(
        \%kernel,
        %how,
        absorb => sub ($message) {
            my ( $state, @pieces ) = $message->@*;
            return _digest_pieces( _absorb_block( \%how, address_of($state), @pieces ) );
        }
    );
}

1;
