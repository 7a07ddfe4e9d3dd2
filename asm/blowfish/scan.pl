# Blowfish in constant time on the plain schedule, by the scans of blowfish::Scans: one block at a
# time with each half in every word of a vector, the encryptions of the key schedule likewise, and
# with 512 bits sixteen blocks for the price of one.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use blowfish::Scans qw(scanner);
use kernels::Declare;
use modes::Directions qw(both_directions);
use modes::Wide       qw(wide_kernel);
use modes::Words      qw(word_kernel);

my $ROUNDS  = 16;
my $SUBKEYS = $ROUNDS + 2;

# $step walks the subkeys forwards or backwards.
sub rounds ( $keys, $subkey, $step, $active, $idle ) {
    my $scramble = scanner($keys);
    $active ^= at($subkey)->splat(4);
    repeat(
        $ROUNDS,
        [ \$active, \$idle, \$subkey ],
        sub {
            $subkey += $step;
            my $keyed = $idle ^ at($subkey)->splat(4);
            ( $active, $idle ) = ( $keyed ^ $scramble->($active), $active );
        }
    );
    return $idle ^ at( $subkey, 0, $step )->splat(4), $active;
}

sub crypt_halves ( $direction, $keys, $halves ) {
    my @walk
        = $direction eq 'encrypt'
        ? ( $keys, scalar_constant(4) )
        : ( $keys + 4 * ( $SUBKEYS - 1 ), scalar_constant(-4) );
    return [ subroutine( 'blowfish_scanning_rounds', \&rounds, $keys, @walk, $halves->@* ) ];
}

sub crypt_vectors ( $direction, $keys, @vectors ) {
    my @words  = map { swap_lane_bytes( $_, 4 ) } @vectors;
    my $halves = crypt_halves( $direction, $keys, [ map { shufps( @words, $_ ) } 0x88, 0xdd ] );
    return map { swap_lane_bytes( $_, 4 ) } punpckldq( $halves->@* ), punpckhdq( $halves->@* );
}

sub load_block ($memory) {
    my $block = swap_lane_bytes( broadcast( $memory, 8 ), 4 );
    return map { pshufd( $block, $_ ) } 0x00, 0x55;
}

sub side_by_side (@halves) {
    return punpckldq( map { $_->as(16) } @halves );
}

sub store_block ( $memory, @halves ) {
    return store( $memory, swap_lane_bytes( side_by_side(@halves), 4 ), 8 );
}

sub finish_schedule ($schedule) {
    my $block = [ zero(), zero() ];
    my $next  = $schedule;
    return repeat(
        ( $SUBKEYS + 1024 ) / 2,
        [ \$block, \$next ],
        sub {
            $block = crypt_halves( 'encrypt', $schedule, $block );
            store( at($next), side_by_side( $block->@* ), 8 );
            $next += 8;
        }
    );
}

my %COMMON = ( primitive => 'blowfish_cipher', constant_time => 1, block_bytes => 8 );

my %ISAS = (
    avx512   => { features => ['avx512'] },
    avx512vl => { features => ['avx512'], width => 32 },
    avx2     => { features => ['avx2'] },
    ssse3    => { features => ['ssse3'] },
    sse2     => { features => [] },
);

for my $isa ( sort keys %ISAS ) {
    my %target = (
        %COMMON, $ISAS{$isa}->%*,
        name => "blowfish-scan-$isa",
        in_c => { set_key => "blowfish_set_key_$isa" },
    );
    word_kernel(
        %target,
        load  => \&load_block,
        store => \&store_block,
        both_directions( \&crypt_halves )
    );
    kernel_function( { %target, c_parameters => 'void *schedule' },
        'finish_schedule', 1, \&finish_schedule );
}
wide_kernel(
    %COMMON,
    name     => 'blowfish-wordsliced-avx512',
    features => ['avx512'],
    vectors  => 2,
    masked   => 1,
    both_directions( \&crypt_vectors ),
);
write_kernels();
