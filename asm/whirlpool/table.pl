# Whirlpool by eight tables of 2 KiB, as in Matsui's paper: compress_fn. Not constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use whirlpool::Definition qw(sbox circulant times_factor round_constant rounds);

# For each column and byte, the row that the S-box and MixRows make of it; then the constants.
sub tables () {
    my @rows;
    for my $byte ( 0 .. 255 ) {
        push @rows, pack 'C*', map { times_factor( $_, sbox($byte) ) } circulant();
    }
    my $bytes = q{};
    for my $column ( 0 .. 7 ) {
        $bytes .= substr $_ x 2, 8 - $column, 8 for @rows;
    }
    return table( $bytes . pack 'C*', map { round_constant($_) } 0 .. rounds() - 1 );
}

# A round of the rows in $memory, in place. @sums gives the rows to add to, where there are any.
sub transform ( $tables, $memory, @sums ) {
    for my $row ( 0 .. 7 ) {
        my $bytes = load_scalar( $memory->plus( 8 * $row ) );
        for my $column ( 0 .. 7 ) {
            my $index = $column % 2 ? high_byte($bytes) : zero_extend( $bytes, 1 );
            my $entry = at( $tables, 2048 * $column, $index, 8 );
            my $sum   = \$sums[ ( $row + $column ) % 8 ];
            $sum->$* = $sum->$* ? $sum->$* ^ $entry : load_scalar($entry);
            $bytes >>= 16 if $column % 2;
        }
    }
    store( $memory->plus( 8 * $_ ), $sums[$_] ) for 0 .. 7;
    return @sums;
}

sub compress_block ( $tables, $state, $in, $key, $data ) {
    for my $offset ( map { 16 * $_ } 0 .. 3 ) {
        my $hash = load( at( $state, $offset ) );
        store( $key->plus($offset), $hash );
        $hash ^= at( $in, $offset );
        store( $_, $hash ) for $data->plus($offset), at( $state, $offset );
    }
    my $round = scalar_constant(0);
    do_while(
        [ \$round ],
        sub {
            transform( $tables, $data,
                transform( $tables, $key, load_scalar( at( $tables, 8 * 2048, $round, 8 ) ) ) );
            $round += 1;
            return $round != rounds();
        }
    );
    for my $offset ( map { 8 * $_ } 0 .. 7 ) {
        store( at( $state, $offset ), load_scalar( $data->plus($offset) ) ^ at( $state, $offset ) );
    }
    return;
}

sub compress ( $state, $in, $blocks ) {
    my $tables = address_of( tables() );
    my @rows   = map { scratch(64) } 0, 1;
    return repeat( $blocks, [ \$in ],
        sub { compress_block( $tables, $state, $in, @rows ); $in += 64 } );
}

my %KERNEL = (
    name          => 'whirlpool-table-x64',
    primitive     => 'whirlpool_digest',
    features      => [],
    constant_time => 0
);

declare_kernel( hash => \%KERNEL );
kernel_function( \%KERNEL, 'compress', 3, \&compress );
write_kernels();
