# Fuses the modes around a cipher that holds a block as a few words, one block or several at a
# time.
#
# The cipher's `load` and `store` must be linear, so chaining stays in its own form: DES's initial
# and final permutations, for one, drop out of CBC's critical path.
package modes::Words;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use modes::Kernels qw(mode_kernel parallel_operations);

our @EXPORT_OK = qw(word_kernel);

sub _xor ( $one, $other ) {
    return [ map { $one->[$_] ^ $other->[$_] } keys $one->@* ];
}

sub _at    ( $self, $pointer, $i )    { return at( $self->{$pointer}, $i * $self->{block_bytes} ) }
sub _read  ( $self, $memory )         { return [ $self->{load}->($memory) ] }
sub _write ( $self, $memory, $words ) { return $self->{store}->( $memory, $words->@* ) }

sub _crypt ( $self, $direction, @blocks ) { return $self->{$direction}->( $self->{keys}, @blocks ) }

sub _inputs ( $self, $ways ) {
    return map { $self->_read( $self->_at( 'in', $_ ) ) } 0 .. $ways - 1;
}

sub _qwords ( $self, $memory ) {
    return map { load_scalar( $memory->plus( 8 * $_ ) ) } 0 .. $self->{block_bytes} / 8 - 1;
}

sub _store_qwords ( $memory, @qwords ) {
    store( $memory->plus( 8 * $_ ), $qwords[$_] ) for keys @qwords;
    return;
}

# Writes the XOR of a block in the cipher's form with one in memory, converting as few as it can.
sub _write_xored ( $self, $i, $words, $memory ) {
    my $out = $self->_at( 'out', $i );
    return $self->{store_xored}->( $out, $memory, $words->@* ) if $self->{store_xored};
    return $self->_write( $out, _xor( $words, $self->_read($memory) ) );
}

sub _ecb ( $self, $direction ) {
    return sub ($ways) {
        my @blocks = $self->_crypt( $direction, $self->_inputs($ways) );
        $self->_write( $self->_at( 'out', $_ ), $blocks[$_] ) for keys @blocks;
    };
}

# Makes counter blocks in memory, as whole 8-byte words, from which `load` can be forwarded.
sub _counters_by_loading ($self) {
    my $tail  = $self->{block_bytes} - 8;
    my $block = scratch( $self->{block_bytes} );

    store( $block, load_scalar( at( $self->{state} ) ) ) if $tail;
    return sub ( $state, @counts ) {
        my $fixed = load_scalar( at( $state, $tail ), 4 )->as(8);
        my @blocks;
        for my $count (@counts) {
            store( $block->plus($tail), swap_bytes( $count->as(8) ) | $fixed );
            push @blocks, $self->_read($block);
        }
        return @blocks;
    };
}

sub _ctr ($self) {
    my $counters = $self->{counters} // $self->_counters_by_loading;
    my $count    = swap_bytes( load_scalar( at( $self->{state}, $self->{block_bytes} - 4 ), 4 ) );

    push $self->{carried}->@*, \$count;
    return sub ($ways) {
        my @blocks = $counters->( $self->{state}, $count, map { $count + $_ } 1 .. $ways - 1 );
        $count += $ways;
        @blocks = $self->_crypt( 'encrypt', @blocks );
        $self->_write_xored( $_, $blocks[$_], $self->_at( 'in', $_ ) ) for keys @blocks;
    };
}

# The state always holds the block before the one being written, which may overwrite its input.
sub _cbc_decrypt ($self) {
    return sub ($ways) {
        my @blocks = $self->_crypt( 'decrypt', $self->_inputs($ways) );
        for my $i ( keys @blocks ) {
            my @ciphertext = $self->_qwords( $self->_at( 'in', $i ) );
            $self->_write_xored( $i, $blocks[$i], at( $self->{state} ) );
            _store_qwords( at( $self->{state} ), @ciphertext );
        }
    };
}

sub _cfb_decrypt ($self) {
    return sub ($ways) {
        my @blocks = ( $self->_read( at( $self->{state} ) ), $self->_inputs( $ways - 1 ) );
        _store_qwords( at( $self->{state} ), $self->_qwords( $self->_at( 'in', $ways - 1 ) ) );
        @blocks = $self->_crypt( 'encrypt', @blocks );
        $self->_write_xored( $_, $blocks[$_], $self->_at( 'in', $_ ) ) for keys @blocks;
    };
}

# $step takes the chaining block and returns the next.
sub _chained ( $self, $step ) {
    my $chain = $self->_read( at( $self->{state} ) );
    push $self->{carried}->@*, \$chain;
    $self->{ways}   = 1;
    $self->{finish} = sub { $self->_write( at( $self->{state} ), $chain ) };
    return sub ($) { $chain = $step->($chain) };
}

# Returns a function that gives the input block in a serial loop. With `read_ahead` that block was
# converted a pass earlier, while the rounds left ports idle; the last block is read twice.
sub _serial_input ($self) {
    return sub { $self->_inputs(1) }
        if !$self->{read_ahead};

    my ($next) = $self->_inputs(1);
    push $self->{carried}->@*, \$next;
    return sub {
        my $block = $next;
        my $step  = select_if( $self->{blocks} > 1, $self->{block_bytes}, 0 );
        $next = $self->_read( at( $self->{in} + $step ) );
        return $block;
    };
}

sub _cbc_encrypt ($self) {
    my $input = $self->_serial_input;
    return $self->_chained(
        sub ($chain) {
            ($chain) = $self->_crypt( 'encrypt', _xor( $chain, $input->() ) );
            $self->_write( $self->_at( 'out', 0 ), $chain );
            return $chain;
        }
    );
}

sub _cfb_encrypt ($self) {
    return $self->_chained(
        sub ($chain) {
            $chain = _xor( $self->_crypt( 'encrypt', $chain ), $self->_inputs(1) );
            $self->_write( $self->_at( 'out', 0 ), $chain );
            return $chain;
        }
    );
}

sub _ofb ($self) {
    return $self->_chained(
        sub ($chain) {
            ($chain) = $self->_crypt( 'encrypt', $chain );
            $self->_write_xored( 0, $chain, $self->_at( 'in', 0 ) );
            return $chain;
        }
    );
}

sub _cfb8_encrypt ($self) {
    my $stream = scratch( $self->{block_bytes} );
    $self->@{qw(ways stride)} = ( 1, 1 );
    return sub ($) {
        my $register = at( $self->{state} );
        $self->_write( $stream, $self->_crypt( 'encrypt', $self->_read($register) ) );
        my $byte   = load_scalar( $stream, 1 ) ^ load_scalar( at( $self->{in} ), 1 );
        my @qwords = ( $self->_qwords($register), $byte->as(8) );
        store( at( $self->{out} ), $byte, 1 );
        _store_qwords( $register,
            map { $qwords[$_] >> 8 | $qwords[ $_ + 1 ] << 56 } 0 .. $#qwords - 1 );
    };
}

# Each returns the code for a pass, which is given the number of blocks.
my %MODES = (
    ecb_encrypt  => sub ($self) { $self->_ecb('encrypt') },
    ecb_decrypt  => sub ($self) { $self->_ecb('decrypt') },
    ctr          => \&_ctr,
    cbc_encrypt  => \&_cbc_encrypt,
    cbc_decrypt  => \&_cbc_decrypt,
    cfb_encrypt  => \&_cfb_encrypt,
    cfb_decrypt  => \&_cfb_decrypt,
    cfb8_encrypt => \&_cfb8_encrypt,
    ofb          => \&_ofb,
);

sub _generate ( $start, $cipher, $run ) {
    my $self = bless { $cipher->%*, $run->%* }, __PACKAGE__;
    $self->{carried} = [ map { \$self->{$_} } qw(in out blocks) ];

    my $pass = $start->($self);
    my $ways = $self->{ways} // 1;
    do_while(
        $self->{carried},
        sub {
            $pass->($ways);
            $self->{$_} += $self->{stride} // $ways * $self->{block_bytes} for qw(in out);
            $self->{blocks} -= $ways;
            return $self->{blocks} != 0;
        }
    );
    $self->{finish}->() if $self->{finish};
    return;
}

# Takes the arguments of every mode, which docs/perlasm.md has, and:
#   ways              Blocks in a pass of the parallel modes; 1 by default.
#   load, store       `sub ($memory)` returns a block's words; `sub ($memory, @words)` writes them.
#                     Both must be linear.
#   store_xored       Optional. `sub ($to, $other, @words)` writes the block XORed with the one in
#                     memory at `$other`.
#   read_ahead        Optional. CBC encryption loads each block a pass early, which hides a slow
#                     `load`.
#   counters          Optional. `sub ($state, @counts)` returns the block at `$state` with each
#                     count as its last 32 bits.
#   encrypt, decrypt  `sub ($keys, @blocks)`, each block an array of words, returning as many.
sub word_kernel (%cipher) {
    my $ways = $cipher{ways} // 1;
    $cipher{operations} //= [ $ways == 1 ? keys %MODES : parallel_operations() ];
    return mode_kernel(
        \%cipher, \%MODES, \&_generate,
        batch => $ways,
        tail  => $ways == 1 ? 'TAIL_SCALED' : 'TAIL_PADDED'
    );
}

1;
