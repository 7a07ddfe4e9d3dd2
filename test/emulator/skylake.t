# On Skylake-X no 512-bit instruction runs, in the module, libcrypto or libc, unless a kernel is
# named. The witness is the CPU: each such instruction in the program becomes a trap.
# Usage: skylake.t STATIC_PROGRAM
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp ();
use FindBin    qw($RealBin);
use Test::More;

use lib $RealBin;
use Errata;

my $TRAPPED = 128 + 4;    # by SIGILL

# EVEX's four bytes, with a length of 512 bits.
my $WIDE_PREFIX = qr/\x62 .. [\x40-\x5f\xc0-\xdf]/xms;

sub with_traps ($path) {
    open my $file, '<:raw', $path or BAIL_OUT("cannot read $path: $!");
    my $image = do { local $/ = undef; <$file> };
    close $file or BAIL_OUT("cannot read $path: $!");

    my %length_at = Errata::find_instructions( $path, $image, $WIDE_PREFIX, qr/.*\bzmm/xms );
    cmp_ok scalar keys %length_at, '>', 10_000, 'there are 512-bit instructions to trap';
    for my $section ( Errata::code_sections($path) ) {
        my $start = $section->{address};
        for my $address ( grep { $_ >= $start && $_ < $start + $section->{size} } keys %length_at )
        {
            substr $image, $address - $start + $section->{offset}, $length_at{$address},
                "\x0f\x0b" . "\x90" x ( $length_at{$address} - 2 );
        }
    }
    my $copy = File::Temp->new;
    print {$copy} $image or BAIL_OUT("cannot copy $path: $!");
    $copy->flush;
    return $copy;
}

my $program = with_traps(@ARGV);

sub run (@arguments) {
    local $ENV{EMULATE_CPU}       = 'corei7_skylake_x';
    local $ENV{EMULATE_UNPATCHED} = 1;                    # no answer is looked at
    open my $output, q{-|}, "$RealBin/emulate", "$program", @arguments
        or BAIL_OUT("no emulator: $!");
    my $text = do { local $/ = undef; <$output> };
    return close $output ? 0 : $? >> 8, $text;
}

# By the generic profile, 512-bit kernels are the quickest.
my @settings = [qw(generic standard)];
push @settings, [ q{}, 'standard' ], [ q{}, 'preferred' ] if !$ENV{SLICED_TEST_THIN};
for my $each (@settings) {
    my ( $status, $text ) = run( q{}, $each->@* );
    is $status, 0, "nothing traps under '@$each'" or diag $text;
    like $text, qr/^SHA2-512[ ]sha512-lanes-avx512vl$/xms, 'AVX-512 still runs, on 256 bits';
}

my ($status) = run(qw(kasumi-bitsliced-avx512 generic standard KASUMI-CTR));
is $status, $TRAPPED, 'naming a kernel brings it back';
done_testing;
