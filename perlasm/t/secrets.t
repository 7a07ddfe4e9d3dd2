# A kernel declared constant-time may not branch, address, mask or multiply by a secret, however it
# got it.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(error_of);
use PerlAsm;
use PerlAsm::Instructions qw(vector_instructions);

sub secret_from ($in) { return load_scalar( at($in) ) }

sub use_as_index ( $out, $index ) {
    return store( at($out), load_scalar( at( $out, 0, $index ) ) );
}

my %LEAKS = (
    'a branch on loaded data' => [
        'branch',
        sub ( $out, $in ) {
            branch( secret_from($in) == 0, [], sub { } );
        }
    ],
    'a comparison with memory' => [
        'branch',
        sub ( $out, $in ) {
            branch( $out == at($in), [], sub { } );
        }
    ],
    'the high half of a product' => [
        'address',
        sub ( $out, $in ) {
            use_as_index( $out, ( wide_multiplier($out)->( secret_from($in) ) )[1] );
        }
    ],
    'a carry through public words' => [
        'address',
        sub ( $out, $in ) {
            use_as_index( $out, ( add_wide( [ secret_from($in), $out, $in ], [ 1, 0, 0 ] ) )[2] );
        }
    ],
    'a secret count' => [
        'branch',
        sub ( $out, $in ) {
            repeat( secret_from($in), [], sub { } );
        }
    ],
    'a secret index' => [ 'address', sub ( $out, $in ) { use_as_index( $out, secret_from($in) ) } ],
    'a store through a secret pointer' =>
        [ 'address', sub ( $out, $in ) { store( at( secret_from($in) ), $out ) } ],
    'a secret that passed through a vector' => [
        'address',
        sub ( $out, $in ) {
            use_as_index( $out, extract_element( ~load( at($in) ) ^ zero(), 0, 4 ) );
        }
    ],
    'a secret that passed through the flags' => [
        'address',
        sub ( $out, $in ) { use_as_index( $out, select_if( secret_from($in) > 5, 8, 16 ) ) }
    ],
    'a secret that passed through the stack' => [
        'address',
        sub ( $out, $in ) {
            store( my $spare = scratch(8), secret_from($in) );
            use_as_index( $out, load_scalar($spare) );
        }
    ],
    'a secret that arrives on the third pass of a loop' => [
        'address',
        sub ( $out, $in ) {
            my @queue = ( $in, $in );
            repeat(
                3,
                [ \@queue ],
                sub { use_as_index( $out, shift @queue ); push @queue, secret_from($in) }
            );
        }
    ],
    'a secret from one arm of a branch' => [
        'address',
        sub ( $out, $in ) {
            my $index = $in;
            branch( $out == 0, [ \$index ], sub { $index = secret_from($in) } );
            use_as_index( $out, $index );
        }
    ],
    'a secret passed to a subroutine' => [
        'scalar argument',
        sub ( $out, $in ) {
            subroutine( 'leak', sub (@x) { use_as_index(@x) }, $out, secret_from($in) );
        }
    ],
    'a secret that a subroutine returns' => [
        'address',
        sub ( $out, $in ) { use_as_index( $out, subroutine( 'fetch', \&secret_from, $in ) ) }
    ],
    'a secret store mask' =>
        [ 'mask', sub ( $out, $in ) { store_masked( at($out), zero(), to_mask( at($in) ) ) } ],
    'a secret load mask' => [
        'mask',
        sub ( $out, $in ) { store( at($out), load_masked( at($out), vpmovb2m( at($in) ) ) ) }
    ],
);

for my $name ( sort keys %LEAKS ) {
    my ( $complaint, $body ) = $LEAKS{$name}->@*;
    like(
        error_of( ['avx512'], $body ),
        qr/\Q$complaint\E.*secret.*secrets[.]t/xms,
        "refuses $name"
    );
    is( error_of( ['avx512'], $body, constant_time => 0 ),
        'no error', "and allows it when owned up to" );
}

my %MULTIPLIERS = (
    pmullw      => \&pmullw,
    pmulhuw     => \&pmulhuw,
    pmulld      => \&pmulld,
    pmuludq     => \&pmuludq,
    pmaddwd     => \&pmaddwd,
    pmaddubsw   => \&pmaddubsw,
    vpmadd52luq => sub (@factors) { vpmadd52luq( zero(), @factors ) },
    vpmadd52huq => sub (@factors) { vpmadd52huq( zero(), @factors ) },
);
is_deeply(
    [ sort grep {/pmul[^t]|pmadd|plzcnt/xms} keys vector_instructions()->%* ],
    [ sort keys %MULTIPLIERS ],
    'the table has no other instruction that Intel marks'
);
for my $name ( sort keys %MULTIPLIERS ) {
    my $product = sub ($factor) { $MULTIPLIERS{$name}->( constant('ab'), $factor ) };
    my %bodies  = (
        'from memory'     => sub ( $out, $in ) { store( at($out), $product->( at($in) ) ) },
        'in a subroutine' =>
            sub ( $out, $in ) { store( at($out), subroutine( $name, $product, load( at($in) ) ) ) },
    );
    for my $way ( sort keys %bodies ) {
        my $with
            = sub (%reasons) { error_of( ['ifma'], $bodies{$way}, safe_because => \%reasons ) };
        like(
            $with->( $_->@* ),
            qr/time[ ]of[ ]$name.*secret.*secrets[.]t/xms,
            "refuses $name of a secret $way, given (@$_)"
        ) for [], [ $name => 1 ], [ paddb => 'it is another' ];
        is( $with->( $name => 'this is a test' ), 'no error', 'and allows it for a reason' );
    }
    is(
        error_of(
            ['ifma'], sub ( $out, $in ) { store( at($out), $product->( at($in)->public ) ) }
        ),
        'no error',
        "allows $name of public values"
    );
}

my %SAFE = (
    'public memory' => sub ( $out, $in ) { use_as_index( $out, load_scalar( at($in)->public ) ) },
    'a table'       => sub ( $out, $in ) { use_as_index( $out, load_scalar( table('12345678') ) ) },
    'arithmetic by lea' =>
        sub ( $out, $in ) { store( at($out), address_of( at( secret_from($in), 1 ) ) ) },
    'a secret mask on registers' => sub ( $out, $in ) {
        store( at($out), paddb( at($in), at($out), { mask => to_mask( at($in) ) } ) );
    },
);
is( error_of( ['avx512'], $SAFE{$_} ), 'no error', "allows $_" ) for sort keys %SAFE;

done_testing();
