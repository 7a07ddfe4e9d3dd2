# Declares kernels and the subroutines that they share, and takes each through the passes.
package PerlAsm::Kernel;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(max);

use PerlAsm::Allocator qw(allocate);
use PerlAsm::Bounds    qw(check_bounds);
use PerlAsm::Control   qw(whole_value);
use PerlAsm::Features  qw(feature_set widest_vector);
use PerlAsm::Frame     qw(frame_bytes memory_needs kernel_lines subroutine_lines);
use PerlAsm::Fusion    qw(fuse_logic);
use PerlAsm::Liveness  qw(find_liveness);
use PerlAsm::Output    qw(add_code add_function defined_once);
use PerlAsm::Recorder  qw(current_function with_function new_value record_nodes source_line fail);
use PerlAsm::Registers qw(allocation_order argument_registers register_name register_set);
use PerlAsm::Secrets   qw(check_secrets);
use PerlAsm::Target    qw(has require_width);

our @EXPORT = qw(kernel subroutine);

sub _new_function (%traits) {
    return {
        %traits,
        where         => source_line(),
        nodes         => [],
        classes       => [],
        sizes         => [],
        constants     => {},
        arguments     => {},              # id => register
        scratch_bytes => 0,
        widest        => 16,
    };
}

sub _argument ( $class, $bytes, $register ) {
    my $value = new_value( $class, $bytes );
    current_function()->{arguments}{ $value->{id} } = $register;
    return $value;
}

sub _compile ( $function, @results ) {
    @results             = map { whole_value($_) } @results;
    $function->{results} = [ map { $_->{id} } @results ];
    $function->{outputs} = [ map { new_value( $_->{class}, $_->bytes )->{id} } @results ];
    $function->{widest}  = max( $function->{widest}, $function->{sizes}->@* );

    check_bounds($function)  if $function->{has_exact};
    fuse_logic($function)    if has('avx512');
    check_secrets($function) if $function->{constant_time};
    find_liveness($function);
    allocate($function);
    return;
}

# Generates a function that C can call. It takes:
#   name           its symbol
#   features       what it may use, beyond SSE2
#   width          of its vectors; by default the widest that the features give
#   constant_time  1 to have secrets kept out of branches and addresses, 0 to own that they are not
#   safe_because   optional: for an instruction of variable time, in words, why it may take secrets
#   arguments      how many integers and pointers $body takes; they are public
#   workspace      true if its frame is not on the stack, but where one more, last argument points
#   returns        true if $body returns a scalar for the caller
sub kernel (%declared) {
    for my $key (qw(name features constant_time arguments body)) {
        fail("a kernel must declare its $key") if !defined $declared{$key};
    }
    my $kernel = _new_function(
        name           => $declared{name},
        features       => feature_set( $declared{features}->@* ),
        constant_time  => $declared{constant_time} ? 1 : 0,
        safe_because   => $declared{safe_because} // {},
        output_limit   => register_set('rax'),
        frame_base     => $declared{workspace} ? 'rbp' : 'rsp',
        scratch_offset => 0,
    );
    return with_function(
        $kernel,
        sub {
            $kernel->{width} = $declared{width} // widest_vector( $declared{features}->@* );
            require_width( $kernel->{width}, 'a vector' );
            fail('a kernel takes at most six arguments')
                if $declared{arguments} > ( $declared{workspace} ? 5 : 6 );
            $kernel->{workspace}
                = register_name( ( argument_registers() )[ $declared{arguments} ], 8 )
                if $declared{workspace};

            my @registers = ( argument_registers() )[ 0 .. $declared{arguments} - 1 ];
            my @results   = $declared{body}->( map { _argument( 'scalar', 8, $_ ) } @registers );
            _compile( $kernel, $declared{returns} ? $results[0] : () );
            add_code( kernel_lines($kernel) );
            add_function( $kernel->%{qw(name features constant_time widest)},
                %declared{arguments}, memory_needs($kernel) );
        }
    );
}

sub _compile_subroutine ( $name, $body, @likes ) {
    my $subroutine = _new_function(
        current_function()->%{qw(features width constant_time safe_because frame_base)},
        name          => $name,
        is_subroutine => 1,

        # On the stack, the return address lies below the kernel's frame.
        scratch_offset => current_function()->{frame_base} eq 'rsp' ? 8 : 0,
    );
    my %unused = map { $_ => [ allocation_order( $_, has('avx512'), $subroutine->{frame_base} ) ] }
        qw(scalar vector mask);
    my @registers
        = map { shift $unused{ $_->{class} }->@* // fail('more arguments than registers') } @likes;

    with_function(
        $subroutine,
        sub {
            my @results = $body->(
                map { _argument( $likes[$_]{class}, $likes[$_]->bytes, $registers[$_] ) }
                    keys @likes
            );
            _compile( $subroutine, @results );
            fail('more results than registers')
                if grep { !defined } $subroutine->{result_registers}->@*;
            $subroutine->{result_shapes} = [ map { [ $_->{class}, $_->bytes ] } @results ];
            add_code( subroutine_lines($subroutine) );
        }
    );
    $subroutine->{argument_registers} = \@registers;
    return $subroutine;
}

my %variants;

# Calls $body as code that this file's kernels share. It is generated once for each name, target
# and shape of arguments, so the name must stand for everything else that the body depends on.
sub subroutine ( $name, $body, @arguments ) {
    my $caller = current_function();
    fail('a subroutine cannot call another') if $caller->{is_subroutine};

    @arguments = map { whole_value($_) } @arguments;
    my $key = join q{ }, $name, $caller->@{qw(features width constant_time frame_base)},
        ( sort keys $caller->{safe_because}->%* ), map { $_->{class} . $_->bytes } @arguments;
    my $callee = defined_once( $key,
        sub { _compile_subroutine( "$name." . $variants{$name}++, $body, @arguments ) } );
    my @results = map { new_value( $_->@* ) } $callee->{result_shapes}->@*;

    $caller->{calls}          = 1;
    $caller->{scratch_offset} = max( $caller->{scratch_offset}, frame_bytes($callee) );
    $caller->{widest}         = max( $caller->{widest},         $callee->{widest} );
    record_nodes(
        {
            kind             => 'call',
            callee           => $callee,
            uses             => [ map { $_->{id} } @arguments ],
            scalar_arguments => [ map { $_->is_scalar ? $_->{id} : () } @arguments ],
            results          => [ map { $_->{id} } @results ],
            where            => source_line(),
        }
    );
    return wantarray ? @results : $results[0];
}

1;
