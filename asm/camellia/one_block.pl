# Camellia a block at a time, for the serial modes, and its key schedule: constant-time, on GFNI,
# AES-NI or pshufb alone. camellia::Blocks has the method.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use camellia::BlockRound qw(into_basis out_of_basis basis_constant omitted_constant add_f);
use camellia::Blocks     qw(to_half from_halves crypt_blocks block_form);
use camellia::Schedule   qw(set_key);
use kernels::Declare;
use modes::Words qw(word_kernel);

# By qwords, which can be forwarded from the stores that make a counter or CFB8's register.
sub load_block ($memory) {
    return map { to_half( load( $memory->plus($_), 8 ), 0 ) } 0, 8;
}

# The key schedule's rounds add their constant on the way: they are too few to repay folding.
my %KEY_ROUNDS = (
    enter => sub ($half) { into_basis( broadcast( $half, 8 ) ) },
    add_f => sub ( $addend, $half, @constant ) {
        add_f( $addend ^ basis_constant( omitted_constant() ), $half ^ basis_constant(@constant) );
    },
    leave => sub (@halves) {
        punpcklqdq( map { out_of_basis($_) } @halves );
    },
);

my @TARGETS = (
    {
        name     => 'camellia-gfni-1way-avx512',
        features => [qw(gfni avx512)],
        form     => 'camellia-gfni-1way'
    },
    { name => 'camellia-gfni-1way',    features => [qw(gfni avx)] },
    { name => 'camellia-aesni-1way',   features => ['aesni'] },
    { name => 'camellia-permute-1way', features => ['ssse3'] },
);

for my $target (@TARGETS) {
    my %kernel = (
        primitive     => 'camellia_cipher',
        constant_time => 1,
        width         => 16,
        form          => $target->{name},
        $target->%*,
    );
    word_kernel(
        %kernel,
        operations => [qw(ecb_encrypt ecb_decrypt cbc_encrypt cfb_encrypt cfb8_encrypt ofb ctr)],
        keys_decide_direction => 1,
        block_bytes           => 16,
        read_ahead            => 1,
        load                  => \&load_block,
        store                 => sub ( $to, @halves ) { store( $to, from_halves(@halves) ) },
        store_xored => sub ( $to, $other, @halves ) { store( $to, from_halves(@halves) ^ $other ) },
        encrypt     => \&crypt_blocks,
    );
    kernel_function( \%kernel, 'set_key', 3,
        sub (@arguments) { set_key( \%KEY_ROUNDS, @arguments ) } );
    block_form( $target->%* ) if !$target->{form};
}
write_kernels();
