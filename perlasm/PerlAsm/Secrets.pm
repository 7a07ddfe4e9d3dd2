# Follows secrets through a function, and refuses a branch, an address, a memory mask or an
# instruction's time that depends on one. Whatever comes from memory is secret unless it is marked
# public.
package PerlAsm::Secrets;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any);

use PerlAsm::Recorder qw(current_function fail);

our @EXPORT_OK = qw(check_secrets);

# Returns whether any variable became secret.
sub _inherit ( $secret, $variables, $sources ) {
    my @newly = grep { $secret->[ $sources->[$_] ] && !$secret->[ $variables->[$_] ] }
        keys $variables->@*;
    $secret->[ $variables->[$_] ] = 1 for @newly;
    return scalar @newly;
}

sub _reads_secret ( $node, $secret ) {
    my $memory = $node->{memory};
    return 1 if $memory && !$memory->{public} && !$node->{address_only};
    return any { $secret->[$_] } $node->{uses}->@*;
}

# Returns whether its results and flags are secret.
sub _check_instruction ( $node, $secret, $flags_are_secret ) {
    my $memory    = $node->{address_only} ? undef : $node->{memory};
    my $has_taint = _reads_secret( $node, $secret ) || $node->{glued} && $flags_are_secret;

    fail( 'a branch depends on a secret',   $node->{where} ) if $node->{steers} && $has_taint;
    fail( 'an address depends on a secret', $node->{where} )
        if $memory && any { $secret->[$_] } $memory->address_ids;
    if ( my $name = $has_taint && $node->{variable_time} ) {
        fail( "the time of $name may depend on a secret", $node->{where} )
            if ( current_function()->{safe_because}{$name} // q{} ) !~ /\w\s+\w/xms;
    }
    if ( $node->{mask} && $secret->[ $node->{mask}{id} ] ) {
        fail( 'a memory mask depends on a secret', $node->{where} ) if $memory;
        $node->{fold} = undef;    # a spilled operand would become such an access
    }
    return 0 if !$has_taint;
    $secret->[ $_->{id} ] = 1 for $node->{result} // (), $node->{high} // ();
    return 1;
}

my %CHECK = (
    loop => sub ( $node, $secret ) {
        _inherit( $secret, $node->@{qw(variables initial)} );
        _check_block( $node->{body}, $secret );
        _check_block( $node->{body}, $secret )
            while _inherit( $secret, $node->@{qw(variables updated)} );
    },
    branch => sub ( $node, $secret ) {
        for my $arm ( $node->{arms}->@* ) {
            _check_block( $arm->{body}, $secret );
            _inherit( $secret, $node->{variables}, $arm->{updated} );
        }
    },

    # The subroutine was checked with its scalar arguments taken to be public.
    call => sub ( $node, $secret ) {
        fail( 'a scalar argument of a subroutine is secret', $node->{where} )
            if any { $secret->[$_] } $node->{scalar_arguments}->@*;
        $secret->[$_] = 1 for $node->{results}->@*;
    },
);

sub _check_block ( $nodes, $secret ) {
    my $flags_are_secret;
    for my $node ( $nodes->@* ) {
        if ( $node->{kind} ) { $CHECK{ $node->{kind} }->( $node, $secret ) }
        else { $flags_are_secret = _check_instruction( $node, $secret, $flags_are_secret ) }
    }
    return;
}

sub check_secrets ($function) {
    my @secret;
    $secret[$_] = $function->{classes}[$_] ne 'scalar' for keys $function->{arguments}->%*;
    _check_block( $function->{nodes}, \@secret );
    return;
}

1;
