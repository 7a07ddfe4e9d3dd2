# Fuses the parallel modes around a cipher that works on slices, a block to each bit of a vector.
# Every kernel takes whole batches.
package modes::Sliced;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use PerlAsm::BitSlice;
use modes::Kernels qw(mode_kernel vector_bytes);
use modes::Pass;

our @EXPORT_OK = qw(sliced_kernel);

# The transposition takes a batch in groups, and each group is one pass over $run's pointers.
sub _group ( $self, $run ) {
    return modes::Pass->new( $run, $self->%{block_bytes}, vectors => $self->{block_bytes} );
}

sub _advance ( $self, @pointers ) {
    $$_ += $self->{block_bytes} * width() for @pointers;
    return;
}

# $read is given a pass and the number of a vector; $finish, the pass.
sub _slice_input ( $self, $read, $finish = sub ($) { } ) {
    my $run  = { in => $self->{in} };
    my $pass = $self->_group($run);
    return blocks_to_slices(
        $self->{slices},
        $self->%{qw(block_bytes places)},
        read    => sub ($number) { $read->( $pass, $number ) },
        advance => sub { $finish->($pass); $self->_advance( \$run->{in} ) },
        carried => [ \$run->{in} ],
    );
}

# $mix is given a pass, the number of a vector and its value, and returns what to write.
sub _crypt_to_output ( $self, $direction, $mix ) {
    my $pass     = $self->_group($self);
    my @pointers = map { \$self->{$_} } qw(in out);
    $self->{$direction}->( $self->@{qw(keys slices)} );
    return slices_to_blocks(
        $self->{slices},
        block_bytes => $self->{block_bytes},
        places      => $self->{result_places},
        write       =>
            sub ( $number, $value ) { $pass->put( $number, $mix->( $pass, $number, $value ) ) },
        advance => sub { $self->_advance(@pointers) },
        carried => \@pointers,
    );
}

sub _input     ( $pass, $number )         { return $pass->input($number) }
sub _add_input ( $pass, $number, $value ) { return $value ^ load( $pass->input($number) ) }

sub _ecb ( $self, $direction ) {
    return sub {
        $self->_slice_input( \&_input );
        $self->_crypt_to_output( $direction, sub ( $, $, $value ) {$value} );
    };
}

sub _ctr ($self) {
    my $word_count = $self->{block_bytes} / 4;
    my $word       = sub ($i) {
        swap_bytes( load_scalar( at( $self->{state}, 4 * ( $word_count - 1 - $i ) ), 4 ) );
    };
    my $counter = $word->(0);
    push $self->{carried}->@*, \$counter;

    return sub {
        my @slices
            = slices( $self->{slices}, ( $self->{places} // [ 0 .. 32 * $word_count - 1 ] )->@* );
        count_from( [ splice @slices, 0, 32 ], $counter, $self->{block_bytes} );
        spread_word( [ splice @slices, 0, 32 ], $word->($_) ) for 1 .. $word_count - 1;
        $counter += lanes();
        $self->_crypt_to_output( 'encrypt', \&_add_input );
    };
}

# Writing a vector may overwrite the block before the next, so that is read first.
sub _cbc_decrypt ($self) {
    my $chain = at( $self->{state} );
    my $previous;
    my $unchain = sub ( $pass, $number, $value ) {
        if ( $number == 0 ) {
            $previous = $pass->previous_blocks( 0, $chain );
            $pass->save_last_block($chain);
        }
        $value ^= $previous;
        $previous = load( $pass->previous_blocks( $number + 1 ) ) if $number + 1 < $pass->vectors;
        return $value;
    };
    return sub {
        $self->_slice_input( \&_input );
        $self->_crypt_to_output( 'decrypt', $unchain );
    };
}

sub _cfb_decrypt ($self) {
    my $chain = at( $self->{state} );
    return sub {
        $self->_slice_input( sub ( $pass, $number ) { $pass->previous_blocks( $number, $chain ) },
            sub ($pass) { $pass->save_last_block($chain) } );
        $self->_crypt_to_output( 'encrypt', \&_add_input );
    };
}

# Each returns the code for a batch.
my %MODES = (
    ecb_encrypt => sub ($self) { $self->_ecb('encrypt') },
    ecb_decrypt => sub ($self) { $self->_ecb('decrypt') },
    ctr         => \&_ctr,
    cbc_decrypt => \&_cbc_decrypt,
    cfb_decrypt => \&_cfb_decrypt,
);

sub _generate ( $start, $cipher, $run ) {
    my $self = bless { $cipher->%*, $run->%* }, __PACKAGE__;
    $self->{slices}  = address_of( scratch( 8 * $self->{block_bytes} * width() ) );
    $self->{carried} = [ map { \$self->{$_} } qw(in out blocks) ];

    my $batch = $start->($self);
    my $pass  = sub {
        $batch->();
        $self->{blocks} -= lanes();
        return $self->{blocks} != 0;
    };
    return do_while( $self->{carried}, $pass );
}

# docs/perlasm.md describes the arguments.
sub sliced_kernel (%cipher) {
    return mode_kernel(
        { operations => [ keys %MODES ], %cipher, constant_time => 1 }, \%MODES, \&_generate,
        batch => 8 * vector_bytes( \%cipher ),
        tail  => 'TAIL_PADDED'
    );
}

1;
