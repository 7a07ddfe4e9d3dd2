# Turns a cipher's `crypt`, a sub ($direction, $keys, @data), into what the modes take.
package modes::Directions;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use PerlAsm;

our @EXPORT_OK = qw(both_directions shared_crypt shared_block_crypt);

# The arguments `encrypt` and `decrypt`.
sub both_directions ($crypt) {
    return (
        encrypt => sub (@arguments) { $crypt->( 'encrypt', @arguments ) },
        decrypt => sub (@arguments) { $crypt->( 'decrypt', @arguments ) },
    );
}

# A crypt that calls $crypt as a subroutine, so that all the modes share one copy of it.
sub shared_crypt ( $name, $crypt ) {
    return sub ( $direction, @values ) {
        subroutine( "${name}_$direction", sub (@own) { $crypt->( $direction, @own ) }, @values );
    };
}

sub _blocks_of ( $size, @words ) {
    return map { [ splice @words, 0, $size ] } 1 .. @words / $size;
}

# The same for blocks that are arrays of words.
sub shared_block_crypt ( $name, $crypt ) {
    return sub ( $direction, $keys, @blocks ) {
        my $size = $blocks[0]->@*;
        my $body = sub ( $own_keys, @words ) {
            map { $_->@* } $crypt->( $direction, $own_keys, _blocks_of( $size, @words ) );
        };
        my @words = subroutine( "${name}_$direction", $body, $keys, map { $_->@* } @blocks );
        return _blocks_of( $size, @words );
    };
}

1;
