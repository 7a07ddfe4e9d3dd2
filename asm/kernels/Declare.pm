# How a generator says what its functions are for. The declarations go to a manifest beside the
# assembly, and kernels::Collector makes C of all the manifests. docs/perlasm.md is the manual.
package kernels::Declare;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';
use JSON::PP ();

use PerlAsm;
use PerlAsm::Output qw(generated_functions write_file);

our @EXPORT    = qw(declare_kernel kernel_function add_members declare_form write_kernels);
our @EXPORT_OK = qw(take_manifest);

my %manifest;

sub _declare ( $list, $declaration, @required ) {
    for my $key (@required) {
        croak "this declaration lacks its $key" if !defined $declaration->{$key};
    }
    push $manifest{$list}->@*, $declaration;
    return;
}

sub _symbol ( $name, $role ) { return "${name}_$role" =~ tr/-/_/r }

# Gives a kernel its table entry. %members are those that its kind adds, as C expressions.
sub declare_kernel ( $kind, $target, %members ) {
    my %kernel = (
        $target->%{qw(name primitive block features constant_time by_name_only form shares in_c)},
        kind => $kind
    );
    _declare( kernels => \%kernel, qw(name features constant_time) );
    return add_members( $target->{name}, %members );
}

# For a kernel that any generator may have declared.
sub add_members ( $name, %members ) {
    _declare( members => { kernel => $name, member => $_, value => $members{$_} }, 'value' )
        for sort keys %members;
    return;
}

# Generates the function that has this role in the kernel that $target names.
sub kernel_function ( $target, $role, $arguments, $body ) {
    return if ( $target->{shares} // {} )->{$role};
    my $symbol = _symbol( $target->{name}, $role );
    kernel(
        $target->%{qw(features width constant_time safe_because workspace returns)},
        name      => $symbol,
        arguments => $arguments,
        body      => $body
    );
    my %function = ( $target->%{c_parameters}, symbol => $symbol );
    _declare( roles => { %function, kernel => $target->{name}, role => $_ } )
        for $role, ( $target->{same_function} // {} )->{$role} // ();
    return;
}

# Generates a form of the key, of so many `bytes`. It takes the body of a prepare_fn as `encrypt`,
# `decrypt` or `both`; a direction without one reads the schedule.
sub declare_form (%form) {
    my %prepare;
    for my $way ( grep { $form{$_} } qw(both encrypt decrypt) ) {
        my $symbol = _symbol( $form{name}, $way eq 'both' ? 'prepare' : "prepare_$way" );
        kernel(
            %form{features},
            name          => $symbol,
            constant_time => 1,
            arguments     => 2,
            body          => $form{$way}
        );
        $prepare{$_} = $symbol for $way eq 'both' ? qw(encrypt decrypt) : $way;
    }
    return _declare( forms => { %form{qw(name bytes)}, prepare => \%prepare }, qw(name bytes) );
}

# All that was declared since the last call, and what perlasm knows of each function generated.
sub take_manifest () {
    return {
        delete %manifest{qw(kernels members roles forms)},
        functions => [ generated_functions() ]
    };
}

# Ends a generator. Its arguments are those of write_assembly, and then the manifest's path.
sub write_kernels () {
    my $manifest = take_manifest();
    write_assembly();
    write_file( $ARGV[2], JSON::PP->new->canonical->pretty->encode($manifest) ) if @ARGV > 2;
    return;
}

1;
