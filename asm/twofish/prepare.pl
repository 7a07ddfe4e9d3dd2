# Recasts Twofish's schedule as the tables or rows of twofish::Layout: prepare_fn,
# constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use PerlAsm::ByteSlice qw(from_slices);
use kernels::Declare;
use twofish::Algebra qw(mds_row);
use twofish::Layout  qw(rows_bytes tables_bytes sbox_at column_at copy_subkeys);
use twofish::Lookup  qw(rows_per_run);
use twofish::Mds     qw(doubled);

sub prepare_tables ( $tables, $schedule ) {
    copy_subkeys( $tables, $schedule );
    my $sixteen_entries = sub {
        for my $box ( 0 .. 3 ) {
            my $entries = load( sbox_at( $schedule, $box ) );
            my $twice   = doubled($entries);
            my %times   = ( 4 => doubled($twice) );
            $times{5} = $entries ^ $times{4};
            $times{7} = $twice ^ $times{5};

            my @words = from_slices( map { $times{ ( mds_row($_) )[$box] } } 0 .. 3 );
            store( column_at( $tables, $box )->plus( 16 * $_ ), $words[$_] ) for 0 .. 3;
        }
        $schedule += 16;
        $tables   += 64;
    };
    return repeat( 16, [ \( $tables, $schedule ) ], $sixteen_entries );
}

sub prepare_rows ( $rows, $schedule ) {
    copy_subkeys( $rows, $schedule );
    my $one_run = sub {
        my @plain
            = map { load( sbox_at( $schedule, 0 )->plus( 16 * $_ ) ) } 0 .. rows_per_run() - 1;
        store(
            sbox_at( $rows, 0 )->plus( 16 * $_ ),
            $_ ? $plain[$_] ^ $plain[ $_ - 1 ] : $plain[0]
        ) for reverse keys @plain;
        $_ += 16 * @plain for $rows, $schedule;
    };
    return repeat( 4 * 16 / rows_per_run(), [ \( $rows, $schedule ) ], $one_run );
}

my %ROWS = ( bytes => rows_bytes(), both => \&prepare_rows );
declare_form( %ROWS, name => 'twofish-rows-sse2', features => [] );
declare_form( %ROWS, name => 'twofish-rows-avx',  features => ['avx'] );
declare_form(
    name     => 'twofish-tables',
    features => [],
    bytes    => tables_bytes(),
    both     => \&prepare_tables
);
write_kernels();
