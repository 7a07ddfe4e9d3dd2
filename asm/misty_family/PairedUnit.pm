# MISTY1 and KASUMI with two FI functions in each 32-bit element, for blocks whose latency counts.
# An element is a half of a block, with its left word in the low 16 bits. Constant-time.
#
# FO is a chain in which each word is FI of the last but one, XOR the last. So two FIs are always
# ready together, and two FOs in a row take three steps. A subclass supplies:
#   fi_pair($input, $addend, @ki)   two vectors, which `joined` makes the pair (p, p XOR q) of the
#                                   two FIs, XOR $addend. $input lists their words, and then the
#                                   two vectors that those were joined from, if they were
#   to_halves(@vectors)             from blocks to a list of [left halves, right halves]
#   to_blocks(@halves)              and back
package misty_family::PairedUnit;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm;
use kernels::Declare;
use misty_family::PairedKeys qw(sum_of_words key_word write_pairs);
use modes::Directions        qw(both_directions shared_block_crypt);
use modes::Kernels           qw(parallel_operations);
use modes::Wide              qw(wide_kernel);
use modes::Words             qw(word_kernel);

our @EXPORT_OK = qw(joined);

sub swap_word_bytes ($vector) { return rotate_lanes_left( $vector, 8, 2 ) }

sub joined ( $words, $rest ) { return unfused( pslld( $words, 16 ) ^ ( $words ^ $rest ) ) }

# An operand whose left and right words `sub ($schedule)` gives. The key's form is the pairs that
# the rounds ask for here, in that order.
sub derived_pair ( $self, $pair ) {
    my $slot = push( $self->{pairs}->@*, $pair ) - 1;
    return at( $self->{keys}, 4 * ( $slot - $self->{passed} ) )->splat(4);
}

# One whose words are each the XOR of a list of key_words.
sub key_pair ( $self, @lists ) {
    return $self->derived_pair(
        sub ($schedule) {
            map { sum_of_words( $schedule, 0, $_->@* ) } @lists;
        }
    );
}

# The left (0) or right (1) word in both places.
sub _twice ( $half, $place ) {
    return pshufb( $half, byte_constant( map { $_ & 13 | 2 * $place } 0 .. 15 ) );
}

# KO word $nth of a round, as a list of one key_word or none.
sub _ko ( $self, $round, $nth ) {
    my $ko = $self->{cipher}{ko}[$nth];
    return $ko && defined $round ? key_word( 'key', $round + $ko->{word}, $ko->{rotation} ) : ();
}

sub _ki ( $self, $round, $nth ) { return ( $round // 0 ) + $self->{cipher}{ki}[$nth] }

# The lists of key_words that a round, if there is one, first adds to its source.
sub opening_keys ( $self, $round ) {
    return map { [ $self->_ko( $round, $_ ) ] } 0, 1;
}

sub without_opening_keys ( $self, $round, $keyed ) {
    return $keyed ^ $self->key_pair( $self->opening_keys($round) );
}

# Takes a source with its opening_keys, and returns $target XOR FO of it under $round. With a $next
# round it also returns FO of that, XOR @next_target, as fi_pair would. Each step's addend takes in
# the next step's KO, which keeps that off the long path.
sub fo_rounds ( $self, $rounds, $keyed, $target, @next_target ) {
    my ( $round, $next ) = $rounds->@*;
    my $source = $self->without_opening_keys( $round, $keyed );

    my @fourth = $self->_ko( $round, 3 );
    my $keys = $self->key_pair( [ $self->_ko( $round, 2 ) ], [ @fourth, $self->_ko( $next, 0 ) ] );
    my $offset = unfused( pslld( $target, 16 ) ^ $keys );
    my @ki     = map { $self->_ki( $round, $_ ) } 0, 1;
    my @parts  = $self->fi_pair( [$keyed], _twice( $source, 1 ) ^ $offset, @ki );
    $keyed = joined(@parts);

    my $third     = unfused( _twice( $keyed ^ $offset, 1 ) );
    my $left_word = $third ^ $target;
    $left_word ^= $self->key_pair( \@fourth, [] ) if @fourth;
    my $addend = $third ^ _twice( $target, 1 );
    $keys = defined $next && load( $self->key_pair( map { [ $self->_ko( $next, $_ ) ] } 1, 2 ) );
    $addend ^= $keys if defined $next;
    @ki    = ( $self->_ki( $round, 2 ), $self->_ki( $next, 0 ) );
    @parts = $self->fi_pair( [ $keyed, @parts ], $addend, @ki );
    $keyed = joined(@parts);

    my $words = defined $next ? unfused( $keyed ^ $keys ) : $keyed;
    $target = $left_word & constant("\xff\xff\0\0") ^ pslld( $words, 16 );
    return $target if !defined $next;

    $addend = xor_all( _twice( $words, 1 ), @next_target );
    $addend ^= $self->key_pair( [ $self->_ko( $next, 3 ) ], [] ) if @fourth;
    return $target,
        $self->fi_pair( [ $keyed, @parts ], $addend, map { $self->_ki( $next, $_ ) } 1, 2 );
}

# Takes each block through a step, in turns, and returns the number of key_pairs that it reads.
sub _run_step ( $self, $step, @blocks ) {
    my $first = $self->{pairs}->@*;
    interleave_each( sub ($halves) { splice $self->{pairs}->@*, $first; $step->($halves) },
        @blocks );
    return $self->{pairs}->@* - $first;
}

# Steps that differ only in their keys become a loop, which the CPU need not decode again. The
# later ones are run only to list their keys: nothing reads their results, so no code remains.
sub _run_loop ( $self, $steps, @blocks ) {
    my ( $first, @later ) = $steps->@*;
    my $stride;
    my $pass = sub {
        $stride = $self->_run_step( $first, @blocks );
        $self->{keys} += 4 * $stride;
    };
    repeat( scalar $steps->@*, [ \$self->{keys}, \@blocks ], $pass );
    $self->_run_step( $_, [ $blocks[0]->@* ] ) for @later;
    $self->{passed} += $stride * $steps->@*;
    return;
}

sub _load_block ($memory) {
    return map { swap_word_bytes( broadcast( $memory->plus( 4 * $_ ), 4 ) ) } 0, 1;
}

sub _store_block ( $memory, @halves ) {
    return store( $memory, swap_word_bytes( punpckldq(@halves) ), 8 );
}

# Makes a one-block kernel named `serial`, a kernel for a few blocks from the arguments of
# wide_kernel in `parallel`, and the `form` of the key that both read. One block takes
# vectors of `serial_bytes`.
sub kernels ( $class, $cipher, %how ) {
    my %pairs;
    my $rounds = sub ( $direction, $keys, @blocks ) {
        my $self = bless { cipher => $cipher, keys => $keys, pairs => [], passed => 0 }, $class;
        my ( $opening, $loop, $closing ) = $cipher->{paired_steps}->( $self, $direction );
        $self->_run_step( $opening, @blocks );
        $self->_run_loop( $loop, @blocks );
        $self->_run_step( $closing, @blocks );
        $pairs{$direction} = $self->{pairs};
        return @blocks;
    };
    my $shared = shared_block_crypt(
        "$cipher->{name}_paired",
        sub ( $direction, $keys, @blocks ) {
            at_width( $blocks[0][0]->bytes, sub { $rounds->( $direction, $keys, @blocks ) } );
        }
    );
    my %common = (
        %how{qw(features form)},
        primitive     => "$cipher->{name}_cipher",
        constant_time => 1,
        block_bytes   => 8,
    );
    word_kernel(
        %common,
        name       => $how{serial},
        operations => [ parallel_operations(), qw(cbc_encrypt cfb_encrypt ofb) ],
        load       => sub ($memory) {
            at_width( $how{serial_bytes}, sub { _load_block($memory) } );
        },
        store => \&_store_block,
        both_directions($shared),
    );
    my $crypt_vectors = sub ( $direction, $keys, @vectors ) {
        my @halves = $class->to_halves( map { swap_word_bytes($_) } @vectors );
        return
            map { swap_word_bytes($_) }
            $class->to_blocks( $shared->( $direction, $keys, @halves ) );
    };
    wide_kernel( %common, $how{parallel}->%*, both_directions($crypt_vectors) );

    return declare_form(
        name     => $how{form},
        features => [],
        bytes    => 4 * max( map { scalar $_->@* } values %pairs ),
        encrypt  => sub (@pointers) { write_pairs( $pairs{encrypt}, @pointers ) },
        decrypt  => sub (@pointers) { write_pairs( $pairs{decrypt}, @pointers ) },
    );
}

1;
