# AES-CTR on tables, two blocks at a time, after Bernstein and Schwabe, "New AES Software Speed
# Records" (2008), and Kivilinna (2013). For any x86-64 CPU and any count of blocks. Addresses
# depend on the key and the counter. The keys are the schedule itself.
#
# A block is two 64-bit halves. A round gathers it into four columns and joins those again.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use aes::CounterCache qw(made_for);
use PerlAsm::GF2      qw(gf_multiply x86_field);
use aes::Rounds       qw(rounds_field);
use aes::SBoxes;
use kernels::Declare;

my $TABLE_BYTES = 256 * 4;
my $SPAN        = 256;       # counters that differ only in their last byte

# For each row, what its S-box adds to a column, given the factors for row 0.
sub tables_for (@factors) {
    my @sbox   = aes::SBoxes::sboxes()->table('forward');
    my $tables = q{};
    for ( 0 .. 3 ) {
        for my $value (@sbox) {
            $tables .= pack 'C*', map { gf_multiply( $value, $_, x86_field() ) } @factors;
        }
        unshift @factors, pop @factors;
    }
    return $tables;
}

my $ROUND_TABLES      = tables_for( 2, 1, 1, 3 );
my $LAST_ROUND_TABLES = tables_for( 1, 0, 0, 0 );

# Adds to @$columns the entries for some bytes of the state, which $word holds from its lowest up.
sub add_entries ( $tables, $columns, $word, @positions ) {
    for my $i ( keys @positions ) {
        my ( $row, $column ) = ( $positions[$i] % 4, $positions[$i] >> 2 );
        $word >>= 16 if $i > 0 && $i % 2 == 0;
        my $index = $i % 2 ? high_byte($word) : zero_extend( $word, 1 );
        $columns->[ ( $column - $row ) % 4 ] ^= at( $tables, $TABLE_BYTES * $row, $index, 4 );
    }
    return;
}

sub columns_at ($memory) {
    return [ map { load_scalar( $memory->plus( 4 * $_ ), 4 ) } 0 .. 3 ];
}

sub joined ($columns) {
    return [ map { $columns->[ $_ + 1 ]->as(8) << 32 | $columns->[$_]->as(8) } 0, 2 ];
}

sub round ( $tables, $key, $halves ) {
    my $columns = columns_at( at($key) );
    add_entries( $tables, $columns, $halves->[$_], 8 * $_ .. 8 * $_ + 7 ) for 0, 1;
    return joined($columns);
}

# Takes blocks from round $first on, and adds them to the run's data.
sub finish_blocks ( $run, $first, @blocks ) {
    my $key    = $run->{schedule} + 16 * $first;
    my $rounds = sub {
        $_ = round( $run->{tables}, $key, $_ ) for @blocks;
        $key += 16;
        return $key != $run->{last_key};
    };
    do_while( [ \$key, \@blocks ], $rounds );

    my $tables = address_of( table($LAST_ROUND_TABLES) );
    my @stream = map { round( $tables, $key, $_ )->@* } @blocks;
    store( at( $run->{out}, 8 * $_ ), $stream[$_] ^ at( $run->{in}, 8 * $_ ) ) for keys @stream;
    $run->{$_} += 16 * @blocks for qw(in out);
    return;
}

# Runs $count blocks. $start makes the present counter's block, as round $first takes it.
sub run_blocks ( $run, $count, $first, $start ) {
    my $carried = [ \$count, map { \$run->{$_} } qw(in out counter) ];
    my $pass    = sub ($ways) {
        my @blocks;
        for ( 1 .. $ways ) {
            push @blocks, $start->();
            $run->{counter} += 1;
        }
        finish_blocks( $run, $first, @blocks );
        $count -= $ways;
    };
    loop_while( sub { $count >= 2 }, $carried, sub { $pass->(2) } );
    return branch( $count != 0, $carried, sub { $pass->(1) } );
}

sub new_run ( $schedule, $out, $in, $state ) {
    return {
        schedule => $schedule,
        last_key => $schedule + ( load_scalar( rounds_field($schedule), 4 ) << 4 )->as(8),
        tables   => address_of( table($ROUND_TABLES) ),
        counter  => swap_bytes( load_scalar( at( $state, 12 ), 4 ) ),
        state    => $state,
        in       => $in,
        out      => $out,
    };
}

sub whitened_counter ($run) {
    my $nonce = load_scalar( at( $run->{state}, 8 ), 4 )->as(8);
    my @halves
        = ( load_scalar( at( $run->{state} ) ), swap_bytes( $run->{counter}->as(8) ) | $nonce );
    return [ map { $halves[$_] ^ at( $run->{schedule}, 8 * $_ ) } 0, 1 ];
}

sub plain_ctr ( $schedule, $out, $in, $blocks, $state ) {
    my $run = new_run( $schedule, $out, $in, $state );
    return run_blocks( $run, $blocks, 1, sub { whitened_counter($run) } );
}

# Counter-mode caching. The counter's last byte reaches only column 0 in round 1, so round 2 is the
# sum of column 0's entries and of a part that serves a whole span.
sub after_first_round ($run) {
    my $halves  = whitened_counter($run);
    my $columns = columns_at( at( $run->{schedule}, 16 ) );
    add_entries( $run->{tables}, $columns, $halves->[$_], 8 * $_ .. 8 * $_ + 7 ) for 0, 1;
    return $columns->@*;
}

sub shared_part ($run) {
    my @state   = after_first_round($run);
    my $columns = columns_at( at( $run->{schedule}, 32 ) );
    add_entries( $run->{tables}, $columns, $state[$_], 4 * $_ .. 4 * $_ + 3 ) for 1 .. 3;
    return joined($columns)->@*;
}

sub cache_entry ( $cache, $counter ) { return at( $cache, 0, zero_extend( $counter, 1 ) << 4 ) }

# The papers look column 0's part up anew for each block. A struct counter_cache has room for all
# 256, which hold until byte 0, 5 or 10 of the counter changes.
sub update_cache ( $run, $cache ) {
    my %filling = $run->%*;
    my $entry   = sub {
        my @columns = map { scalar_constant( 0, 4 ) } 0 .. 3;
        add_entries( $run->{tables}, \@columns, ( after_first_round( \%filling ) )[0], 0 .. 3 );
        my $place = cache_entry( $cache, $filling{counter} );
        store( $place->plus( 4 * $_ ), $columns[$_] ) for 0 .. 3;
        $filling{counter} += 1;
    };
    my $note = scalar_constant(2);    # no width, which starts the notes of aes::CounterCache
    $note = $note << 8 | load_scalar( at( $run->{state}, $_ ), 1 ) for 0, 5, 10;

    my $made_for = made_for($cache);
    my $fill     = sub {
        store( $made_for, $note );
        repeat( $SPAN, [ \$filling{counter} ], $entry );
    };
    return rarely( $note != $made_for, [], $fill );
}

sub caching_ctr ( $schedule, $out, $in, $blocks, @counter_and_cache ) {
    my ( $state, $cache ) = @counter_and_cache;
    my $run    = new_run( $schedule, $out, $in, $state );
    my $shared = scratch(16);
    my $start  = sub {
        my $entry = cache_entry( $cache, $run->{counter} );
        return [ map { load_scalar( $entry->plus($_) ) ^ $shared->plus($_) } 0, 8 ];
    };
    my $span = sub {
        my $room   = ( $SPAN - zero_extend( $run->{counter}, 1 ) )->as(8);
        my $count  = select_if( $blocks < $room, $blocks, $room );
        my @halves = shared_part($run);
        store( $shared->plus( 8 * $_ ), $halves[$_] ) for 0, 1;
        $blocks -= $count;
        run_blocks( $run, $count, 3, $start );
        return $blocks != 0;
    };
    update_cache( $run, $cache );
    return do_while( [ \$blocks, map { \$run->{$_} } qw(in out counter) ], $span );
}

my %KERNEL = (
    name          => 'aes-table-2way',
    primitive     => 'aes_cipher',
    features      => [],
    constant_time => 0,
    by_name_only  => 1
);

declare_kernel( block => \%KERNEL, batch => 2, tail => 'TAIL_SCALED' );
kernel_function( \%KERNEL, 'ctr',         5, \&plain_ctr );
kernel_function( \%KERNEL, 'ctr_caching', 6, \&caching_ctr );
write_kernels();
