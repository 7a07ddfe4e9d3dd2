# Inside `exactly`, arithmetic that fits at its very limit is accepted, and one bit more is refused.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Math::BigInt;
use Test::More;

use Harness qw(error_of run_generated test_input test_kernel);
use PerlAsm;

my %MAY_MULTIPLY = map { $_ => 'it is only assembled' } qw(pmuludq vpmadd52luq vpmadd52huq);

sub ones ($bits) { return ~0 >> 64 - $bits }

sub vector_of ( $in, $bits ) { return load( at($in) ) & constant( pack 'Q<', ones($bits) ) }
sub scalar_of ( $in, $bits ) { return load_scalar( at($in)->at_most( ones($bits) ) ) }

sub accumulate ( $in, $bits, $step ) {
    my $sum = scalar_of( $in, $bits );
    repeat( $in, [ \$sum ], sub { $sum = $step->($sum) } );
    return $sum;
}

sub either ( $in, $bits ) {
    my $value = scalar_of( $in, 1 );
    branch( $in == 0, [ \$value ], sub { $value = scalar_of( $in, $bits ) } );
    return $value;
}

# Each has the most bits that fit, a body of an address and a number of bits, and its refusal.
my %CASES = (
    'a sum' => [
        63,
        sub ( $in, $n ) { paddq( vector_of( $in, $n ), vector_of( $in, 63 ) ) },
        'result of vpaddq'
    ],
    'a left shift' =>
        [ 60, sub ( $in, $n ) { psllq( vector_of( $in, $n ), 4 ) }, 'result of vpsllq' ],
    'a right shift' => [
        35,
        sub ( $in, $n ) { pmuludq( psrlq( vector_of( $in, $n ), 3 ), zero() ) },
        'operand of vpmuludq'
    ],
    'a union of bits' => [
        32,
        sub ( $in, $n ) { pmuludq( vector_of( $in, $n ) | vector_of( $in, 5 ), zero() ) },
        'operand of vpmuludq'
    ],
    'a factor of IFMA' => [
        52,
        sub ( $in, $n ) { vpmadd52huq( zero(), zero(), vector_of( $in, $n ) ) },
        'operand of vpmadd52huq'
    ],
    'a sum of IFMA' => [
        63,
        sub ( $in, $n ) { vpmadd52luq( vector_of( $in, $n ), ( vector_of( $in, 52 ) ) x 2 ) },
        'result of vpmadd52luq'
    ],
    'a low product' =>
        [ 32, sub ( $in, $n ) { scalar_of( $in, $n ) * scalar_of( $in, 32 ) }, 'result of imul' ],
    'a high product' => [
        60,
        sub ( $in, $n ) {
            ( wide_multiplier( scalar_of( $in, 64 ) )->( scalar_of( $in, $n ) ) )[1] << 4;
        },
        'result of shl'
    ],
    'an address' => [
        61,
        sub ( $in, $n ) { address_of( at( scalar_of( $in, 63 ), 0, scalar_of( $in, $n ), 4 ) ) },
        'result of lea'
    ],
    'a carry' => [
        63,
        sub ( $in, $n ) {
            ( add_wide( [ $in, scalar_of( $in, $n ) ], [ $in, scalar_of( $in, 63 ) ] ) )[1];
        },
        'result of adc'
    ],
    'a branch' => [ 62, sub ( $in, $n ) { either( $in, $n ) << 2 }, 'result of shl' ],
);

sub verdict ( $body, $bits = 0 ) {
    return error_of(
        ['ifma'],
        sub ( $out, $in ) { store( at($out), $body->( $in, $bits ) ) },
        safe_because => \%MAY_MULTIPLY
    );
}

for my $name ( sort keys %CASES ) {
    my ( $bits, $body, $refusal ) = $CASES{$name}->@*;
    my $exact = sub (@arguments) {
        exactly { $body->(@arguments) };
    };
    is( verdict( $exact, $bits ), 'no error', "$name of $bits bits fits" );
    like(
        verdict( $exact, $bits + 1 ),
        qr/\Q$refusal may exceed\E .* bounds[.]t/x,
        'one more does not'
    );
}

my $lone_carry = sub ( $in, $ ) {
    exactly { ( add_wide( [ $in, $in ], [ 1, 0 ] ) )[1] };
};
like( verdict($lone_carry), qr/result of adc/, 'a carry alone can overflow' );

my $grows = sub ( $in, $ ) {
    accumulate(
        $in, 8,
        sub ($sum) {
            exactly { $sum + 1 };
        }
    );
};
like( verdict($grows), qr/grows with every pass/, 'a sum that is never carried is refused' );

my $later_pass = sub ( $in, $bits ) {
    accumulate(
        $in, 1,
        sub ($sum) {
            my $square = exactly { $sum * $sum };
            return $square & 0 | scalar_of( $in, $bits );
        }
    );
};
is( verdict( $later_pass, 32 ), 'no error', 'a loop settles' );
like( verdict( $later_pass, 33 ), qr/result of imul/, 'an overflow in a later pass is seen' );

my $unknown = sub ( $in, $ ) {
    exactly { paddd( zero(), zero() ) };
};
like( verdict($unknown), qr/nothing shows that vpaddd/,
    'an instruction without a rule is refused' );

my $keeps = sub ( $in, $bits ) {
    store( at($in)->at_most(255), exactly { scalar_of( $in, $bits ) << 1 } );
    return $in;
};
is( verdict( $keeps, 7 ), 'no error', 'a store keeps a promise' );
like( verdict( $keeps, 8 ), qr/what its place promises/, 'or is refused' );

# More products than registers, so that either result may have to make room.
my $PRODUCTS = 12;
my @words    = map { Math::BigInt->new($_) } unpack 'Q<*', test_input();
for my $features ( [], ['bmi2'] ) {
    test_kernel(
        $features,
        sub ( $out, $in ) {
            my @factors = map { load_scalar( at( $in, 8 * $_ ) ) } 0 .. $PRODUCTS - 1;
            my $times   = wide_multiplier( $factors[0] );
            my @halves  = map { $times->($_) } @factors;
            store( at( $out, 8 * $_ ), $halves[$_] ) for keys @halves;
        }
    );
    is_deeply(
        [ unpack sprintf( 'Q<%d', 2 * $PRODUCTS ), ( run_generated( $features->@* ) )[0] ],
        [
            map { ( ( $_ & ones(64) )->bstr, ( $_ >> 64 )->bstr ) }
            map { $words[0] * $_ } @words[ 0 .. $PRODUCTS - 1 ]
        ],
        "wide products with [$features->@*]"
    );
}
done_testing();
