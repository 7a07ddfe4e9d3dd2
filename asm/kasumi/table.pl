# KASUMI by tables, for the serial modes and for short runs. Not constant-time.
use v5.32;
use warnings;
use experimental 'signatures';

use PerlAsm;
use kasumi::Rounds qw(kasumi);
use kernels::Declare;
use misty_family::SerialTableUnit;
use misty_family::TableUnit;

misty_family::SerialTableUnit->table_kernel( kasumi(), name => 'kasumi-table' );
misty_family::TableUnit->table_kernel( kasumi(), name => 'kasumi-table-3way', ways => 3 );
write_kernels();
