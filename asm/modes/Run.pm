# Cuts a run of blocks into passes: whole batches, and then what is left by the cipher's `tail`,
# `padded`, `masked` or `exact`, which modes::Wide describes.
package modes::Run;
use v5.32;
use warnings;
use experimental 'signatures';

use Carp qw(croak);
use Exporter 'import';

use PerlAsm;
use modes::Pass;

our @EXPORT_OK = qw(run_passes run_batches run_rest);

sub _blocks_in ( $self, $vectors ) { return $vectors * width() / $self->{block_bytes} }

sub _pass ( $self, $vectors, %more ) {
    my $pass = modes::Pass->new( $self->{run}, $self->%{block_bytes}, vectors => $vectors, %more );
    $self->{mode}{pass}->($pass);
    return $pass->advance;
}

sub _if_at_least ( $self, $blocks, @bodies ) {
    return branch( $self->{run}{blocks} >= $blocks, $self->{carried}, @bodies );
}

sub _if_any_left ( $self, $body ) {
    return branch( $self->{run}{blocks} != 0, $self->{carried}, $body );
}

# One pass of so many steps, of which a masked pass may lack part of the last.
sub _pass_of_steps ( $self, $steps ) {
    my $vectors = $steps * $self->{exact};
    return at_width( 32, sub { $self->_pass( $vectors / 2 ) } )
        if $self->{in_pairs} && $vectors > 2 && $vectors % 2 == 0;
    return $self->_pass($vectors) if !$self->{masked};
    return $self->_pass( $vectors, masked => 1, whole => $vectors - $self->{exact} );
}

# One pass over the blocks that are left, which take from $least to $most steps.
sub _exact_pass ( $self, $least, $most ) {
    return $self->_pass_of_steps($least) if $least == $most;
    my $middle = int( ( $least + $most + 1 ) / 2 );
    return $self->_if_at_least(
        $self->_blocks_in( ( $middle - 1 ) * $self->{exact} ) + 1,
        sub { $self->_exact_pass( $middle, $most ) },
        sub { $self->_exact_pass( $least,  $middle - 1 ) }
    );
}

# A masked store cannot be forwarded to a load, so the `narrow` runs take a vector for each block,
# or for each pair where none is left over.
sub _exact_rest ($self) {
    my $most   = $self->{vectors} / $self->{exact} - ( $self->{masked} ? 0 : 1 );
    my $narrow = $self->{narrow} or return $self->_exact_pass( 1, $most );
    my $least  = 1 + int( $narrow / $self->_blocks_in( $self->{exact} ) );
    my $single = sub {
        local $self->@{qw(masked exact in_pairs)} = ( 0, 1, 1 );
        at_width( 16, sub { $self->_exact_pass( 1, $narrow ) } );
    };
    return $self->_if_at_least( $narrow + 1, sub { $self->_exact_pass( $least, $most ) }, $single );
}

# Less than the smallest pass is left: it goes under masks, or else is one block of 16 bytes.
sub _remainder ( $self, $smallest ) {
    return $self->_pass( $smallest, masked => 1 ) if $self->{masked};
    croak 'the tail leaves blocks over'
        if $self->_blocks_in($smallest) > 2 || $self->{block_bytes} != 16;
    return at_width( 16, sub { $self->_pass(1) } );
}

sub _tail ( $self, @sizes ) {
    my $most = $self->{vectors};
    $self->_if_at_least( $self->_blocks_in($most) - 1, sub { $self->_pass( $most, halved => 1 ) } )
        if $self->{halved};
    for my $vectors (@sizes) {
        $self->_if_at_least( $self->_blocks_in($vectors), sub { $self->_pass($vectors) } );
    }
    my $smallest = $sizes[-1] // $self->{vectors};
    return if $self->_blocks_in($smallest) == 1 || $self->{padded};
    return $self->_if_any_left( sub { $self->_remainder($smallest) } );
}

sub _new ( $cipher, $mode, $run ) {
    my $carried = [ \( $run->@{qw(in out blocks)} ), ( $mode->{carried} // [] )->@* ];
    return bless { $cipher->%*, mode => $mode, run => $run, carried => $carried }, __PACKAGE__;
}

# run_passes for less than a batch, which may be nothing.
sub run_rest ( $cipher, @how ) {
    my $self = _new( $cipher, @how );
    return $self->_if_any_left( sub { $self->_exact_rest } )                if $self->{exact};
    return $self->_if_any_left( sub { $self->_tail( $self->{tail}->@* ) } ) if $self->{tail};
    return $self->_tail;
}

# run_passes for as long as a whole batch is left, if there are at $least so many to begin with.
sub run_batches ( $cipher, $mode, $run, $least = 1 ) {
    my $self   = _new( $cipher, $mode, $run );
    my $blocks = $self->_blocks_in( $self->{vectors} );
    my $pass   = sub { $self->_pass( $self->{vectors} ); return $run->{blocks} >= $blocks };
    my $loop   = sub { do_while( $self->{carried}, $pass ) };
    my $around = $cipher->{around_batches};
    return $self->_if_at_least( $least * $blocks, $loop ) if !$around;
    return apart( $run->{blocks} >= $least * $blocks,
        $self->{carried}, sub { $around->( $run->{keys}, $loop ) } );
}

# Calls the mode's `pass` with each modes::Pass; that may rebind what the mode has `carried`.
# $run is a hash of the values in, out and blocks, which are advanced, and of the `keys`.
sub run_passes ( $cipher, $mode, $run ) {
    if ( grep { $cipher->{$_} } qw(tail masked exact) ) {
        run_batches( $cipher, $mode, $run );
        return run_rest( $cipher, $mode, $run );
    }
    my $self = _new( $cipher, $mode, $run );
    return do_while( $self->{carried},
        sub { $self->_pass( $self->{vectors} ); return $run->{blocks} != 0 } );
}

1;
