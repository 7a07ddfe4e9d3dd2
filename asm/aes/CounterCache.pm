# Counter-mode caching, after Bernstein and Schwabe, carried over to AES-NI.
#
# A counter's last byte reaches only column 0 in round 1, where it meets bytes 0, 5 and 10, and
# round 2 is linear after its S-boxes. So the state after two rounds is a value shared by a span
# of 256 blocks, XORed with a table entry picked by the last byte: one XOR for two AES rounds.
# The counter picks addresses and branches here, so it must be public.
package aes::CounterCache;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use Offsets;
use PerlAsm;
use aes::Rounds    qw(round_key apply_round);
use modes::Counter qw(counter_vectors);

our @EXPORT_OK = qw(made_for);

my $SPAN_BYTES    = 4096;
my $BATCH_VECTORS = 8;

sub made_for ($cache) { return at( $cache, offset_of( 'counter_cache', 'made_for' ) )->public }

sub _two_rounds ( $self, @blocks ) {
    my $whitening = load( round_key( $self->{keys}, 0 ) );
    @blocks = map { $_ ^ $whitening } @blocks;
    @blocks = apply_round( 'encrypt', round_key( $self->{keys}, $_ ), @blocks ) for 1, 2;
    return @blocks;
}

sub _counters ( $self, $vectors, $ahead = $self->{done} ) {
    return counter_vectors( $self->{counter}, 16, \my $state, $ahead )->($vectors);
}

# The counter block that starts the present span, or the one so many later, in every lane.
sub _span_start ( $self, $later = 0 ) {
    my ($block)
        = at_width( 16,
        sub { $self->_counters( 1, $later ? $self->{done} + 256 * $later : $self->{done} ) } );
    return broadcast( $block & constant( "\xff" x 15 . "\0" ), 16 );
}

sub _shared_by ( $self, $later ) { return ( $self->_two_rounds( $self->_span_start($later) ) )[0] }

sub _last_bytes (@values) {
    return constant( join q{}, map { "\0" x 15 . chr } @values );
}

# An IV may outdate the table for every message, so this spends only one XOR beside the rounds.
# The table runs on for a batch past the span, and so repeats its start.
sub _fill_table ($self) {
    my ( $keys, $entry ) = $self->@{qw(keys cache)};
    my $lanes      = width() / 16;
    my $per_pass   = 4 * $lanes;
    my $whitened   = $self->_span_start ^ round_key( $keys, 0 );
    my $first_key  = load( round_key( $keys, 1 ) );
    my $second_key = $self->{shared} ^ round_key( $keys, 2 );
    my $last_bytes = _last_bytes( 0 .. $lanes - 1 );
    my $pass       = sub {
        my $first = $whitened ^ $last_bytes;
        for my $i ( 0 .. 3 ) {
            my $blocks = $i ? $first ^ _last_bytes( $i * $lanes ) : $first;
            store( at( $entry, $i * width() ),
                aesenc( aesenc( $blocks, $first_key ), $second_key ) );
        }
        $last_bytes = paddb( $last_bytes, _last_bytes($per_pass) );
        $entry += 16 * $per_pass;
    };
    return repeat( ( 256 + $BATCH_VECTORS * $lanes ) / $per_pass, [ \$last_bytes, \$entry ],
        $pass );
}

# Takes the round keys, the memory of the first counter block and the cache's address, and
# brings the table up to date. The run may start so many blocks $ahead of that counter.
sub new ( $package, $keys, $counter, $cache, $ahead = undef ) {
    my $self = bless { keys => $keys, counter => $counter, cache => $cache }, $package;
    my $byte = sub ($index) { load_scalar( $counter->plus($index)->public, 1 ) };

    $self->{done}   = $ahead;
    $self->{shared} = $self->_shared_by(0);
    my $note = ( $byte->(0) | $byte->(5) << 8 | $byte->(10) << 16 | width() << 24 )->as(8);
    rarely( $note != made_for($cache),
        [], sub { $self->_fill_table; store( made_for($cache), $note ) } );

    $self->{done} //= scalar_constant( 0, 4 );
    $self->{next}   = $self->_shared_by(1);
    $self->{offset} = ( $ahead ? $byte->(15) + $ahead & 255 : $byte->(15) ) << 4;
    return $self;
}

# What a loop must carry.
sub carried ($self) {
    return map { \$self->{$_} } qw(done offset shared next);
}

# The next $vectors of states after two rounds, without the table. The cache cannot be used after.
sub take_directly ( $self, $vectors ) {
    my @states = $self->_two_rounds( $self->_counters($vectors) );
    $self->{done} += $vectors * width() / 16;
    return @states;
}

# The next batch of states after two rounds. One that straddles two spans chooses block by block
# between their shared values.
sub take ( $self, $vectors ) {
    croak 'the table is made for a batch of another size' if $vectors != $BATCH_VECTORS;
    my $bytes  = $BATCH_VECTORS * width();
    my $start  = $self->{offset};
    my @states = (undef) x $BATCH_VECTORS;
    my $entry  = sub ($i) { at( $self->{cache}, $i * width(), $start )->aligned };
    my $within = sub {
        @states = map { $self->{shared} ^ $entry->($_) } keys @states;
    };
    my $across = sub {
        $self->{offset} -= $SPAN_BYTES;
        my $edge   = address_of( table( "\0" x $bytes . "\xff" x $bytes ) );
        my $change = unfused( $self->{shared} ^ $self->{next} );
        @states = map {
            $change & at( $edge, $_ * width(), $self->{offset} )->aligned ^ $self->{shared}
                ^ $entry->($_)
        } keys @states;
        $self->@{qw(shared next)} = ( $self->{next}, $self->_shared_by(1) );
    };

    $self->{offset} += $bytes;
    $self->{done}   += $bytes / 16;
    rarely( $self->{offset} >= $SPAN_BYTES, [ \@states, $self->carried ], $across, $within );
    return @states;
}

1;
