# MISTY1 by tables, for the serial modes and for short runs. Not constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kernels::Declare;
use misty1::KeySchedule qw(set_key_function);
use misty1::Rounds      qw(misty1);
use misty_family::SerialTableUnit;
use misty_family::TableUnit;

misty_family::SerialTableUnit->table_kernel( misty1(), name => 'misty1-table' );
misty_family::TableUnit->table_kernel( misty1(), name => 'misty1-table-3way', ways => 3 );
set_key_function(
    'misty_family::TableUnit',
    name          => 'misty1-table',
    features      => [],
    constant_time => 0
);
write_kernels();
