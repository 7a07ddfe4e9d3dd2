# The modes around rounds that take whole blocks, not slices: kernel_fn, constant-time. The keys
# decide the direction. A cipher is a hash, with a `primitive` and a `form` as for bytewise::Sliced.
package bytewise::Blocks;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;
use kernels::Declare;
use modes::Kernels qw(parallel_operations);
use modes::Wide    qw(wide_kernel);
use modes::Words   qw(word_kernel);

our @EXPORT_OK = qw(serial_kernels short_kernels);

sub _kernel ( $cipher, $target ) {
    return (
        $target->%*,
        $cipher->%{primitive},
        form                  => $cipher->{form}->( $target->{features}->@* ),
        keys_decide_direction => 1,
        constant_time         => 1,
        block_bytes           => 16,
    );
}

# By qwords, which can be forwarded from the stores that make CFB8's register.
sub _load_block ($memory) {
    return punpcklqdq( map { load( $memory->plus($_), 8 ) } 0, 8 );
}

# The serial modes and the key schedule. The cipher also has:
#   enter, leave         linear: from a block to the vectors that the rounds take, and back
#   operations, encrypt  as for word_kernel
#   set_key              the body of a set_key_fn
sub serial_kernels ( $cipher, @targets ) {
    my ( $enter, $leave ) = $cipher->@{qw(enter leave)};
    for my $target (@targets) {
        my %kernel = ( _kernel( $cipher, $target ), width => 16 );
        word_kernel(
            %kernel, $cipher->%{qw(operations encrypt)},
            read_ahead  => 1,
            load        => sub ($memory) { $enter->( _load_block($memory) ) },
            store       => sub ( $to, @words ) { store( $to, $leave->(@words) ) },
            store_xored => sub ( $to, $other, @words ) { store( $to, $leave->(@words) ^ $other ) },
        );
        kernel_function( \%kernel, 'set_key', 3, $cipher->{set_key} );
    }
    return;
}

# The parallel modes for short messages. The cipher also has a `name`, and `crypt_vectors`, a sub
# ($keys, @vectors). A target has wide_kernel's arguments for the shape of its passes.
sub short_kernels ( $cipher, @targets ) {
    my $crypt = sub (@values) {
        subroutine( "$cipher->{name}_few_blocks", $cipher->{crypt_vectors}, @values );
    };
    wide_kernel(
        _kernel( $cipher, $_ ),
        operations => [ parallel_operations() ],
        encrypt    => $crypt,
        decrypt    => $crypt,
    ) for @targets;
    return;
}

1;
