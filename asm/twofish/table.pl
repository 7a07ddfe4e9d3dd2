# Twofish on four tables of words, one to four blocks at a time (Kivilinna, "Block Ciphers: Fast
# Implementations on x86-64 Architecture", 2013): kernel_fn, for any x86-64 CPU. Addresses depend on
# secrets. The keys are the tables of twofish::Layout.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Words      qw(word_kernel);
use twofish::Rounds;
use twofish::Tables qw(g_by_tables);

my $ROUNDS = twofish::Rounds->new(
    g => sub ( $keys, @pairs ) {
        map { g_by_tables( $keys, $_->@* ) } @pairs;
    }
);

sub encrypt_counters ( $keys, @blocks ) {
    my @prefix = $ROUNDS->counter_prefix( $keys, $blocks[0]->@[ 0 .. 2 ] );
    return $ROUNDS->counter_sets( $keys, \@prefix, map { $_->[3] } @blocks );
}

my @TARGETS = (
    { name => 'twofish-table-4way', ways => 4 },
    { name => 'twofish-table-3way', ways => 3 },
    { name => 'twofish-table-2way', ways => 2 },
    { name => 'twofish-table-1way', ways => 1 },
);

my %CIPHER = (
    primitive     => 'twofish_cipher',
    form          => 'twofish-tables',
    features      => [],
    constant_time => 0,
    block_bytes   => 16,
    load          => sub ($memory) {
        map { load_scalar( $memory->plus( 4 * $_ ), 4 ) } 0 .. 3;
    },
    store => sub ( $memory, @words ) { store( $memory->plus( 4 * $_ ), $words[$_] ) for 0 .. 3 },
    both_directions( sub (@arguments) { $ROUNDS->crypt_sets(@arguments) } ),
    for_ctr => { encrypt => \&encrypt_counters },
);

word_kernel( %CIPHER, $_->%* ) for @TARGETS;
write_kernels();
