# Structured control flow. Values are immutable, so a loop or a branch is told which Perl
# variables its body rebinds: a list of references to scalars and to arrays, which may nest.
#
#   loop    variables, initial, body, updated, code   repeats while the condition code holds
#   branch  variables, arms (each a body and updated), code, unlikely, wipes
# `initial` and `updated` give, by id, the values that become the variables.
package PerlAsm::Control;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm::Recorder qw(current_function new_value record_nodes capture is_value fail);
use PerlAsm::Scalar   qw(scalar_constant);
use PerlAsm::Transfer qw(copy);

our @EXPORT = qw(do_while loop_while repeat branch rarely apart interleave interleave_each stagger);
our @EXPORT_OK = qw(whole_value);

sub _places (@carried) {
    return map { ref $_ eq 'ARRAY' ? _array_places($_) : _scalar_places($_) } @carried;
}

sub _array_places ($array) {
    return map { ref $_ eq 'ARRAY' ? _array_places($_) : \$_ } $array->@*;
}

sub _scalar_places ($reference) {
    fail('carried variables are passed by reference') if is_value($reference) || !ref $reference;
    return ref $reference->$* eq 'ARRAY' ? _array_places( $reference->$* ) : $reference;
}

# A value that fills its register's whole size, as one that crosses a join must.
sub whole_value ($value) {
    fail('only a value can be carried or passed') if !is_value($value);
    return $value
        if $value->{class} ne 'vector'
        || $value->bytes == current_function()->{sizes}[ $value->{id} ];
    return copy($value);
}

sub _read (@carried) {
    return map { whole_value( $_->$* ) } _places(@carried);
}

# Arrays are looked up afresh, since a body may have replaced their elements.
sub _rebind ( $carried, @values ) {
    $_->$* = shift @values for _places( $carried->@* );
    return;
}

sub _ids (@values) {
    return [ map { $_->{id} } @values ];
}

sub _variables_like (@values) {
    return map { new_value( $_->{class}, $_->bytes ) } @values;
}

sub _check_alike ( $variables, $values ) {
    fail('the number of carried values changed') if $variables->@* != $values->@*;
    for my $i ( keys $variables->@* ) {
        my ( $variable, $value ) = ( $variables->[$i], $values->[$i] );
        fail("carried value $i changed its class or width")
            if $variable->{class} ne $value->{class}
            || $variable->{class} eq 'vector' && $variable->bytes != $value->bytes;
    }
    return;
}

sub _jump_code ($condition) {
    fail('a comparison of scalars is wanted') if ref $condition ne 'PerlAsm::Condition';
    return $condition->record_flags( steers => 1 );
}

# Runs $body at least once, and again while the condition that it returns holds.
sub do_while ( $carried, $body ) {
    my @initial   = _read( $carried->@* );
    my @variables = _variables_like(@initial);
    my ( $code, @updated );

    _rebind( $carried, @variables );
    my $nodes = capture(
        sub {
            my $condition = $body->();
            @updated = _read( $carried->@* );
            $code    = _jump_code($condition);
        }
    );
    _check_alike( \@variables, \@updated );
    _rebind( $carried, @variables );
    record_nodes(
        {
            kind      => 'loop',
            variables => _ids(@variables),
            initial   => _ids(@initial),
            updated   => _ids(@updated),
            body      => $nodes,
            code      => $code,
        }
    );
    return;
}

# $condition is a sub, called to test before the first pass and after each.
sub loop_while ( $condition, $carried, $body ) {
    my $pass = sub { $body->(); return $condition->() };
    return branch( $condition->(), $carried, sub { do_while( $carried, $pass ) } );
}

# $count is a number or a scalar, and at least 1.
sub repeat ( $count, $carried, $body ) {
    my $remaining = ref $count ? $count : scalar_constant($count);
    return do_while(
        [ \$remaining, $carried->@* ],
        sub {
            $body->();
            $remaining -= 1;
            return $remaining != 0;
        }
    );
}

sub _branch ( $condition, $carried, $bodies, %more ) {
    my @before = map { $_->$* } _places( $carried->@* );
    my $code   = _jump_code($condition);
    my ( @arms, @variables );

    for my $body ( $bodies->@* ) {
        my @updated;
        _rebind( $carried, @before );
        my $nodes = capture( sub { $body->(); @updated = _read( $carried->@* ) } );
        @variables = _variables_like(@updated) if !@arms;
        _check_alike( \@variables, \@updated );
        push @arms, { body => $nodes, updated => _ids(@updated) };
    }
    _rebind( $carried, @variables );
    record_nodes(
        { kind => 'branch', variables => _ids(@variables), arms => \@arms, code => $code, %more } );
    return;
}

# A variable that both bodies set may be undefined before.
sub branch ( $condition, $carried, $if_so, $if_not = sub { } ) {
    return _branch( $condition, $carried, [ $if_so, $if_not ] );
}

# A branch whose first body is placed out of line, and bears the cost of joining.
sub rarely ( $condition, $carried, $if_so, $if_not = sub { } ) {
    return _branch( $condition, $carried, [ $if_so, $if_not ], unlikely => 1 );
}

# A branch whose first body wipes the vector registers and spills that it alone needs, so that a
# call which skips it need not. In a subroutine it is a plain one, since callers go by the registers
# left to wipe.
sub apart ( $condition, $carried, $if_so, $if_not = sub { } ) {
    return _branch(
        $condition, $carried,
        [ $if_so, $if_not ],
        wipes => !current_function()->{is_subroutine}
    );
}

# $time_of takes a stream's number, an instruction's number in it, and its length.
sub _merge ( $time_of, @bodies ) {
    my @placed;
    for my $stream ( keys @bodies ) {
        my $nodes = capture( $bodies[$stream] );
        for my $i ( keys $nodes->@* ) {
            my $node  = $nodes->[$i];
            my $glued = $node->{glued} || ( $node->{kind} // q{} ) eq 'branch';
            my $time  = $glued ? $placed[-1][0] : $time_of->( $stream, $i, scalar $nodes->@* );
            push @placed, [ $time, 0 + @placed, $node ];
        }
    }
    record_nodes( map { $_->[2] } sort { $a->[0] <=> $b->[0] || $a->[1] <=> $b->[1] } @placed );
    return;
}

sub _calls ( $body, @items ) {
    my @bodies;
    for my $item (@items) {
        push @bodies, sub { $body->($item) };
    }
    return @bodies;
}

# Merges the instructions of independent bodies evenly.
sub interleave (@bodies) {
    return _merge( sub ( $, $i, $length ) { ( $i + 0.5 ) / $length }, @bodies );
}

# The same, for a call of $body with each item.
sub interleave_each ( $body, @items ) { return interleave( _calls( $body, @items ) ) }

# Each call stays $lag instructions behind the one before, so that they want different ports.
sub stagger ( $lag, $body, @items ) {
    return _merge( sub ( $stream, $i, $ ) { $i + $lag * $stream }, _calls( $body, @items ) );
}

1;
