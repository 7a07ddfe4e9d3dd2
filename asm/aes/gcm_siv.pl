# AES-GCM-SIV's whole blocks on AES-NI and VAES: gcm_siv_fn, constant-time.
#
# Encryption can only count, since its counter comes from the hash. Decryption hashes what it
# writes, as GCM's encryption does.
use v5.32;
use warnings;
use experimental 'signatures';

use Offsets;
use PerlAsm;
use aes::Fused  qw(hashing_targets);
use aes::Rounds qw(round_keys round_key finish_rounds);
use aes::Stitch qw(crypt_and_hash);
use ghash::Hash;
use ghash::Powers qw(table_middle);
use kernels::Declare;
use modes::Run qw(run_passes);

sub member ( $key, $name ) { return at( $key, offset_of( 'gcm_siv_key', $name ) ) }

sub keys_of ($key) { return round_keys( load_scalar( member( $key, 'cipher.storage' )->public ) ) }

# A source of counters for aes::Stitch. They are little-endian, and so need no shuffle.
sub counters ( $keys, $first ) {
    my $lanes = width() / 16;
    my $state = broadcast( at($first), 16 );
    $state = paddd( $state, constant( pack '(Vx12)*', 0 .. $lanes - 1 ) ) if $lanes > 1;
    my $take = sub ($vectors) {
        my $whitening = load( round_key( $keys, 0 ) );
        return $state->as( width() ) ^ $whitening if width() < $state->bytes;
        my @blocks;
        for ( 1 .. $vectors ) {
            push @blocks, $state ^ $whitening;
            $state = paddd( $state, constant( pack 'Vx12', $lanes ) );
        }
        return @blocks;
    };
    return { rounds => 0, take => $take, carried => [ \$state ] };
}

sub encrypt ( $target, $key, $counter, $run, $ ) {
    my $keys     = keys_of($key);
    my $counters = counters( $keys, $counter );
    my $pass_of  = sub ($pass) {
        $pass->put_xored(
            finish_rounds( 'encrypt', $keys, 0, $counters->{take}->( $pass->vectors ) ) );
    };
    return run_passes(
        $target,
        { $counters->%{carried}, pass => $pass_of },
        { $run->%*,              keys => $keys }
    );
}

sub decrypt ( $target, $key, $counter, $run, $state ) {
    my $keys  = keys_of($key);
    my $table = member( $key, 'hash.table' );
    my $hash  = ghash::Hash->new(
        table   => $table,
        middle  => table_middle($table),
        value   => load( at($state), 16 ),
        text    => $run->{out},
        blocks  => $run->{blocks},
        polyval => 1
    );
    crypt_and_hash(
        'output',
        target   => $target,
        keys     => $keys,
        run      => $run,
        hash     => $hash,
        counters => counters( $keys, $counter )
    );
    return store( at($state), $hash->value->$* );
}

my %BODIES = ( encrypt => \&encrypt, decrypt => \&decrypt );

for my $target ( hashing_targets('gcm-siv') ) {
    declare_kernel( gcm_siv => $target, powers => $target->{powers} );
    for my $direction ( sort keys %BODIES ) {
        my $body = sub ( $key, $counter, @rest ) {
            my %run;
            ( @run{qw(out in blocks)}, my $state ) = @rest;
            $BODIES{$direction}->( $target, $key, $counter, \%run, $state );
        };
        kernel_function( $target, $direction, 6, $body );
    }
}
write_kernels();
