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
use aes::Rounds    qw(round_key holding_keys apply_round middle_rounds finish_rounds);
use ghash::Hash    qw(group_vectors group_blocks);
use modes::Counter qw(counter_vectors);
use modes::Pass;
use modes::Run qw(run_rest);

our @EXPORT_OK = qw(plain_counters cached_counters crypt_and_hash);

my $COMMON_ROUNDS = 9;    # before the key sizes part ways
my $FEWEST_ROUNDS = 10;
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

# With registers to spare, the text joins the last round's key beforehand.
sub _last_round ( $keys, $pass, @states ) {
    return $pass->put_xored( finish_rounds( 'encrypt', $keys, $MOST_ROUNDS - 1, @states ) )
        if !has('avx512');

    my $closing = load( round_key( $keys, -1 ) );
    for my $i ( keys @states ) {
        $states[$i] = aesenclast( $states[$i], $closing ^ $pass->input($i) );
        $pass->put( $i, $states[$i] );
    }
    return @states;
}

# Counter mode on one pass, with the instructions of $other_work spread among the rounds that every
# key has, or among all of them if the job knows its `key_rounds`. Returns the output.
sub _crypt_pass ( $job, $pass, $other_work = sub { } ) {
    my ( $keys, $counters, $known ) = $job->@{qw(keys counters key_rounds)};
    my @states = $counters->{take}->( $pass->vectors );
    my $rounds = sub {
        @states = apply_round( 'encrypt', round_key( $keys, $_ ), @states )
            for $counters->{rounds} + 1 .. ( $known ? $known - 1 : $COMMON_ROUNDS );
    };
    my $finish = sub {
        @states = middle_rounds( 'encrypt', $keys, $COMMON_ROUNDS, @states ) if !$known;
        @states = _last_round( $keys, $pass, @states );
    };

    # In place, a hash of the input must have read it all before the first store.
    if ( $known && has('avx512') && $job->{hashed} eq 'output' ) {
        interleave( sub { $rounds->(); $finish->() }, $other_work );
    }
    else {
        interleave( $rounds, $other_work );
        $finish->();
    }
    return @states;
}

# Returns the group's output.
sub _crypt_group ( $job, @other_work ) {
    my $pass   = modes::Pass->new( $job->{run}, block_bytes => 16, vectors => group_vectors() );
    my @output = _crypt_pass( $job, $pass, @other_work );
    $pass->advance;
    return @output;
}

# Runs a copy of $steps that knows the key's rounds, if they are among these.
sub _for_key_rounds ( $job, $steps, $rounds = undef, @others ) {
    return $steps->() if !$rounds;
    return branch(
        $job->{keys}{rounds} == $rounds,
        _carried($job),
        sub { local $job->{key_rounds} = $rounds; $steps->() },
        sub { _for_key_rounds( $job, $steps, @others ) }
    );
}

# Crypts and hashes for as long as a whole group is left to crypt.
# Each group's output goes to $take.
sub _stitch ( $job, $take = sub (@) { } ) {
    my $step
        = sub ($groups) { $take->( _crypt_group( $job, $_ ) ) for $job->{hash}->step($groups) };
    my $steps = sub { $job->{hash}->take_steps( \$job->{run}{blocks}, _carried($job), $step ) };
    return $steps->() if !$job->{counters}{rounds};

    # The long runs of a caching kernel repay such copies.
    my $copies
        = sub { _for_key_rounds( $job, $steps, $MOST_ROUNDS, has('avx512') ? $FEWEST_ROUNDS : () ) };
    return $job->{holds_output} ? $copies->() : holding_keys( $job->{keys}, $copies );
}

# Less than a group is left, which is hashed from the registers that it passes through.
sub _crypt_rest ($job) {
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
        return _crypt_pass( $job, $pass, $absorb_input ) if $job->{hashed} eq 'input';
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

sub _hash_behind ( $job, $holds_output ) {
    my $hash = $job->{hash};
    my $hold = sub (@output) { $hash->hold(@output) if $holds_output };
    local $job->{holds_output} = $holds_output;
    $hold->( _crypt_group($job) );
    _stitch( $job, $hold );
    $hash->absorb_groups(1);
    return $hash->hold;
}

# With 32 registers the output may be hashed from them, since Zen 4 is slow to read a misaligned
# store back. In a long run that is aligned, the round keys have more use for them.
sub _hash_output ($job) {
    my $held = sub { _hash_behind( $job, has('avx512') ) };
    return $held->() if !has('avx512') || !$job->{counters}{rounds};
    return branch(
        no_bits( $job->{run}{out}, width() - 1 ), _carried($job),
        sub { _hash_behind( $job, 0 ) },          $held
    );
}

# Takes the `target`, the round `keys`, the `run` of in, out and blocks, which is advanced and may be
# empty, the `counters`, and as `hash` a ghash::Hash of what is $hashed: the `input` or the `output`.
sub crypt_and_hash ( $hashed, %job ) {
    my $job = { %job, hashed => $hashed };
    apart( $job{run}{blocks} >= group_blocks(),
        _carried($job), sub { $hashed eq 'output' ? _hash_output($job) : _stitch($job) } );
    return _crypt_rest($job);
}

1;
