# Twofish on two sets of word slices, with g looked up in tables by the general registers
# (Goetzfried, 2012; Kivilinna, "Block Ciphers: Fast Implementations on x86-64 Architecture", 2013):
# kernel_fn. Addresses depend on secrets. The keys are the tables of twofish::Layout.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use modes::Wide qw(wide_kernel);
use twofish::Rounds;
use twofish::Sets   qw(wide_arguments);
use twofish::Tables qw(g_by_tables);

# Two words leave the vector at a time. On Zen 3 this is half as fast again as vpgatherdd.
sub g_of_lane ( $keys, $lane, $rotation ) {
    my $results;
    for my $half ( 0, 1 ) {
        my $pair = extract_element( $lane, $half, 8 );
        for my $i ( 0, 1 ) {
            my $word = g_by_tables( $keys, ( $pair >> 32 * $i )->as(4), $rotation );
            $results
                = $results
                ? insert_element( $results, $word, 2 * $half + $i, 4 )
                : to_vector($word);
        }
    }
    return $results;
}

sub g_of_vector ( $keys, $words, $rotation ) {
    my @lanes
        = map { g_of_lane( $keys, extract_lane( $words, $_ ), $rotation ) } 0 .. width() / 16 - 1;
    return @lanes == 1 ? $lanes[0] : join_lanes(@lanes);
}

my $ROUNDS = twofish::Rounds->new(
    name => 'twofish_wordsliced',
    g    => sub ( $keys, @pairs ) {
        map { g_of_vector( $keys, $_->@* ) } @pairs;
    }
);

my @TARGETS = (
    { name => 'twofish-wordsliced-avx2', features => ['avx2'], by_name_only => 1 },
    { name => 'twofish-wordsliced-avx',  features => ['avx'] },
);

for my $target (@TARGETS) {
    wide_kernel(
        $target->%*,
        primitive     => 'twofish_cipher',
        form          => 'twofish-tables',
        constant_time => 0,
        vectors       => 8,
        wide_arguments($ROUNDS),
    );
}
write_kernels();
