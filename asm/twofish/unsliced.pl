# Twofish on a few blocks, quickly and with no secret address: kernel_fn, constant-time. Each half
# of a block is 8 bytes of a vector, as twofish::Halves takes it.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::WordSlice qw(transpose_words);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Kernels    qw(parallel_operations);
use modes::Wide       qw(wide_kernel);
use modes::Words      qw(word_kernel);
use twofish::Halves   qw(g_of_halves);
use twofish::Layout   qw(subkey_at);
use twofish::Rounds   qw(whitening_keys each_round);

sub for_one_word ( $word, $value ) {
    return constant( pack 'V*', map { $_ == $word ? $value : 0 } 0, 1 );
}

sub rotate_one_word ( $half, $word, $count ) {
    return vprolvd( $half, for_one_word( $word, $count ) ) if has('avx512');
    return vpsllvd( $half, for_one_word( $word, $count ) )
        | vpsrlvd( $half, for_one_word( $word, 32 - $count ) )
        if has('avx2');
    my $mask = for_one_word( $word, 0xffffffff );
    return ( rotate_lanes_left( $half, $count ) & $mask ) | and_not( $mask, $half );
}

# The rest of a round, given the results of g.
sub finish_round ( $direction, $subkeys, $t, $written ) {
    my ( $after, $before ) = $direction eq 'encrypt' ? ( 0, 1 ) : ( 1, 0 );
    my $swapped = pshufd( $t, 0xb1 );
    my $f
        = has('avx512')
        ? paddd( paddd( vpsllvd( $t, for_one_word( 1, 1 ) ), broadcast( $subkeys, 8 ) ), $swapped )
        : paddd( paddd( $t,                                  broadcast( $subkeys, 8 ) ),
        paddd( $swapped, $t & for_one_word( 1, 0xffffffff ) ) );
    return rotate_one_word( rotate_one_word( $written, $before, 1 ) ^ $f, $after, 31 );
}

sub whitened ( $keys, $first, @halves ) {
    return [ map { $halves[$_] ^ broadcast( subkey_at( $keys, $first + 2 * $_ ), 8 ) } 0, 1 ];
}

# A set is a vector of first halves and one of second halves.
sub crypt_sets ( $direction, $keys, @sets ) {
    my ( $entry, $exit ) = whitening_keys($direction);
    my $g     = g_of_halves($keys);
    my $round = sub ($subkeys) {
        my @t = $g->( map { $_->[0] } @sets );
        for my $i ( keys @sets ) {
            my ( $read, $written ) = $sets[$i]->@*;
            $sets[$i]->@* = ( finish_round( $direction, $subkeys, $t[$i], $written ), $read );
        }
    };
    @sets = map { whitened( $keys, $entry, $_->@* ) } @sets;
    each_round( $direction, $keys, 0, $round, [ \@sets ] );
    return map { whitened( $keys, $exit, reverse $_->@* ) } @sets;
}

my $ROUNDS = shared_block_crypt(
    'twofish_unsliced',
    sub ( $direction, $keys, @sets ) {
        at_width( $sets[0][0]->bytes, sub { crypt_sets( $direction, $keys, @sets ) } );
    }
);

sub crypt_eight ( $direction, $keys, @vectors ) {
    my ($halves) = $ROUNDS->( $direction, $keys, [ transpose_words(@vectors) ] );
    return transpose_words( $halves->@* );
}

sub crypt_twos ( $direction, $keys, @vectors ) {
    my @sets = map { [ vpermq( $_, 0x88 ), vpermq( $_, 0xdd ) ] } @vectors;
    return
        map { vpblendd( punpcklqdq( $_->@* ), punpckhqdq( $_->@* ), 0xf0 ) }
        $ROUNDS->( $direction, $keys, @sets );
}

my %COMMON = ( primitive => 'twofish_cipher', constant_time => 1, block_bytes => 16 );

wide_kernel(
    %COMMON,
    name       => 'twofish-unsliced-vbmi',
    operations => [ parallel_operations() ],
    features   => [qw(vbmi gfni)],
    vectors    => 2,
    masked     => 1,
    both_directions( \&crypt_eight ),
);
wide_kernel(
    %COMMON,
    name       => 'twofish-unsliced-avx2',
    operations => [ parallel_operations() ],
    features   => ['avx2'],
    vectors    => 2,
    both_directions( \&crypt_twos ),
);

# AVX2 has a use for a second lane, and GFNI for a second qword.
sub load_half ($memory) {
    return has('avx2') ? broadcast( $memory, 8 ) : load( $memory, 8 );
}

my @ONE_BLOCK_TARGETS = (
    { name => 'twofish-oneblock-vbmi',  features => [qw(vbmi gfni)], width => 16 },
    { name => 'twofish-oneblock-avx2',  features => ['avx2'] },
    { name => 'twofish-oneblock-avx',   features => ['avx'],   form => 'twofish-rows-avx' },
    { name => 'twofish-oneblock-ssse3', features => ['ssse3'], form => 'twofish-rows-sse2' },
);

for my $target (@ONE_BLOCK_TARGETS) {
    word_kernel(
        %COMMON,
        $target->%*,
        operations => [ parallel_operations(), qw(cbc_encrypt cfb_encrypt ofb) ],
        load       => sub ($memory) {
            map { load_half( $memory->plus( 8 * $_ ) ) } 0, 1;
        },
        store =>
            sub ( $memory, @halves ) { store( $memory->plus( 8 * $_ ), $halves[$_], 8 ) for 0, 1 },
        both_directions($ROUNDS),
    );
}
write_kernels();
