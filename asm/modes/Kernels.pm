# Declares a block cipher's kernel, and generates the kernel_fn of each of its operations.
package modes::Kernels;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm::Features qw(widest_vector);
use kernels::Declare;

our @EXPORT_OK = qw(mode_kernel mode_function vector_bytes parallel_operations);

sub vector_bytes ($cipher) { return $cipher->{width} // widest_vector( $cipher->{features}->@* ) }

# Those of any block size.
sub parallel_operations () { return qw(ecb_encrypt ecb_decrypt cbc_decrypt cfb_decrypt ctr) }

# $generate is given the run: a hash of the values keys, out, in, blocks and state.
sub mode_function ( $cipher, $operation, $generate ) {
    my $body = sub (@arguments) {
        my %run;
        @run{qw(keys out in blocks state)} = @arguments;
        $run{keys} = $cipher->{setup}->( $run{keys} ) if $cipher->{setup};
        $generate->( \%run );
    };
    return kernel_function( $cipher, $operation, 5, $body );
}

# $generate is given an operation's entry in $modes, the cipher and the run. %members are for the
# table entry.
sub mode_kernel ( $cipher, $modes, $generate, %members ) {
    my %twins
        = $cipher->{keys_decide_direction}
        ? map { ( "${_}_encrypt", "${_}_decrypt" ) } qw(ecb xts)
        : ();
    my %is_twin = reverse %twins;

    declare_kernel( block => $cipher, %members, $cipher->{batch} ? $cipher->%{batch} : () );
    for my $operation ( grep { !$is_twin{$_} } sort $cipher->{operations}->@* ) {
        my $mode = $modes->{$operation} // croak "no mode $operation; the choices are " . join ', ',
            sort keys $modes->%*;
        my %own
            = ( $cipher->%*, same_function => \%twins, ( $cipher->{"for_$operation"} // {} )->%* );
        mode_function( \%own, $operation, sub ($run) { $generate->( $mode, \%own, $run ) } );
    }
    return;
}

1;
