# Whole blocks of AES-GCM or GCM-SIV, with the rounds and the hash woven together.
#
# A hash of the input takes the group of blocks that is being counted. One of the output must wait
# for it, and so takes the group before.
package aes::Stitch;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use aes::CounterCache;
use aes::Rounds    qw(round_key apply_round finish_rounds);
use ghash::Hash    qw(group_vectors group_blocks);
use modes::Counter qw(counter_vectors);
use modes::Pass;
use modes::Run qw(run_rest);

our @EXPORT_OK = qw(plain_counters cached_counters crypt_and_hash);

my $COMMON_ROUNDS = 9;    # before the key sizes part ways
my $MOST_ROUNDS   = 14;

# Sources of counter blocks, from $ahead blocks after the one in $first:
# `take` gives so many vectors, of which `rounds` are already done.
sub plain_counters ( $keys, $first, $ahead ) {
    my $next = counter_vectors( $first, 16, \my $state, $ahead );
    my $take = sub ($vectors) {
        my $whitening = load( round_key( $keys, 0 ) );
        return map { $_ ^ $whitening } $next->($vectors);
    };
    return { rounds => 0, take => $take, carried => [ \$state ] };
}

sub cached_counters ( $keys, $first, $ahead, $table ) {
    my $cache = aes::CounterCache->new( $keys, $first, $table, $ahead );
    my $take  = sub ($vectors) {
        return $vectors == group_vectors()
            ? $cache->take($vectors)
            : $cache->take_directly($vectors);
    };
    return { rounds => 2, take => $take, carried => [ $cache->carried ] };
}

sub _carried ($job) {
    return [
        \( $job->{run}->@{qw(in out blocks)} ), $job->{counters}{carried}->@*,
        $job->{hash}->carried
    ];
}

# Counter mode on one pass, with the instructions of $other_work spread among its rounds.
sub _crypt_pass ( $job, $pass, $other_work = sub { } ) {
    my ( $keys, $counters ) = $job->@{qw(keys counters)};
    my @states = $counters->{take}->( $pass->vectors );
    my $woven  = $job->{woven_rounds};
    my $rounds = sub {
        @states = apply_round( 'encrypt', round_key( $keys, $_ ), @states )
            for $counters->{rounds} + 1 .. $woven;
    };
    interleave( $rounds, $other_work );
    return $pass->put_xored( finish_rounds( 'encrypt', $keys, $woven, @states ) );
}

# Returns the group's output.
sub _crypt_group ( $job, @other_work ) {
    my $pass   = modes::Pass->new( $job->{run}, block_bytes => 16, vectors => group_vectors() );
    my @output = _crypt_pass( $job, $pass, @other_work );
    $pass->advance;
    return @output;
}

# Crypts and hashes for as long as a whole group is left to crypt.
# Each group's output goes to $take.
sub _stitch ( $job, $take = sub (@) { } ) {
    my $step
        = sub ($groups) { $take->( _crypt_group( $job, $_ ) ) for $job->{hash}->step($groups) };
    my $steps = sub { $job->{hash}->take_steps( \$job->{run}{blocks}, _carried($job), $step ) };
    return $steps->() if !$job->{counters}{rounds};

    # The long runs of a caching kernel repay a copy that spreads the hash over all of AES-256.
    my $longer = sub { local $job->{woven_rounds} = $MOST_ROUNDS - 1; $steps->() };
    return branch( $job->{keys}{rounds} == $MOST_ROUNDS, _carried($job), $longer, $steps );
}

# Less than a group is left, which is hashed from the registers that it passes through.
sub _crypt_rest ( $job, $hashed ) {
    my ( $hash, $target ) = $job->@{qw(hash target)};
    my %shape
        = ( $target->%{qw(tail exact masked)}, block_bytes => 16, vectors => group_vectors() );
    my $pass_of = sub ($pass) {
        my @places = 0 .. $pass->vectors - 1;
        my $absorb = sub (@text) {
            $hash->begin_rest( $pass->bytes_left ) if $target->{exact};
            $hash->add_to_rest(@text);
            $hash->end_rest if $target->{exact};
        };
        my $absorb_input = sub {
            $absorb->( map { $pass->input($_) } @places );
        };
        return _crypt_pass( $job, $pass, $absorb_input ) if $hashed eq 'input';
        my @text = _crypt_pass( $job, $pass );
        return $absorb->( map { $pass->cut( $_, $text[$_] ) } @places );
    };
    my $passes = sub (@carried) {
        push @carried, $job->{counters}{carried}->@*;
        run_rest( \%shape, { carried => \@carried, pass => $pass_of }, $job->{run} );
    };
    return $passes->( $hash->value ) if $target->{exact};

    my $several = sub {
        $passes->( $hash->begin_rest( $job->{run}{blocks} << 4, 'in several passes' ) );
        $hash->end_rest;
    };
    return branch( $job->{run}{blocks} != 0, _carried($job), $several );
}

# With 32 registers the output is hashed from them: a misaligned store is slow to read back.
sub _hash_behind ($job) {
    my $hash = $job->{hash};
    my $hold = sub (@output) { $hash->hold(@output) if has('avx512') };
    $hold->( _crypt_group($job) );
    _stitch( $job, $hold );
    $hash->absorb_groups(1);
    return $hash->hold;
}

# Takes the `target`, the round `keys`, the `run` of in, out and blocks, which is advanced and may be
# empty, the `counters`, and as `hash` a ghash::Hash of what is $hashed: the `input` or the `output`.
sub crypt_and_hash ( $hashed, %job ) {
    my $job = { %job, woven_rounds => $COMMON_ROUNDS };
    if ( $hashed eq 'output' ) {
        branch( $job{run}{blocks} >= group_blocks(), _carried($job), sub { _hash_behind($job) } );
    }
    else { _stitch($job) }
    return _crypt_rest( $job, $hashed );
}

1;
