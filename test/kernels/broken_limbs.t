# The generator refuses Poly1305's real kernels as soon as one of their carries or masks is missing.
use v5.32;
use warnings;
use experimental 'signatures';

use Test::More;

use PerlAsm;
use PerlAsm::Output qw(take_assembly);
use poly1305::Lanes qw(absorb_in_lanes);
use poly1305::Limbs qw(%RADIX_26 %RADIX_44);
use poly1305::Words qw(load_key load_sum store_sum reduced times_key);

my $REFUSAL = qr/may exceed|grows with every pass/;

sub verdict ( $feature, $body ) {
    my %kernel = ( name => 'subject', features => [$feature], constant_time => 0, arguments => 4 );
    my $error  = eval { kernel( %kernel, body => $body ); 1 } ? 'accepted' : $@;
    take_assembly();
    return $error;
}

sub lanes_verdict ( $feature, %radix ) {
    return verdict( $feature, sub (@arguments) { absorb_in_lanes( \%radix, @arguments ) } );
}

for my $each ( [ avx2 => \%RADIX_26 ], [ ifma => \%RADIX_44 ] ) {
    my ( $feature, $radix ) = $each->@*;
    is( lanes_verdict( $feature, $radix->%* ), 'accepted', "$radix->{bits} bits, as shipped" );
    for my $limb ( 0 .. $radix->{count} - 1 ) {
        my @carries = map {
            [ grep { $_ != $limb } $_->@* ]
        } $radix->{carries}->@*;
        like( lanes_verdict( $feature, $radix->%*, carries => \@carries ),
            $REFUSAL, "without limb ${limb}'s carry" );
    }
}
like( lanes_verdict( avx2 => %RADIX_26, carries => [ $RADIX_26{carries}->@[ 0 .. 2 ] ] ),
    $REFUSAL, 'without the last step' );

# $key_of makes the key, and $prepare what is multiplied by it.
sub words_verdict ( $key_of, $prepare ) {
    return verdict(
        bmi2 => sub ( $poly, @ ) {
            store_sum( $poly, times_key( $key_of->($poly), $prepare->( [ load_sum($poly) ] ) ) );
        }
    );
}

sub unclamped_key ($poly) { return [ load_scalar( at($poly) ), load_key($poly)->@[ 1, 2 ] ] }

is( words_verdict( \&load_key, \&reduced ), 'accepted', '64 bits, as shipped' );
like( words_verdict( \&unclamped_key, \&reduced ),          $REFUSAL, 'without the clamp' );
like( words_verdict( \&load_key, sub ($sum) { $sum->@* } ), $REFUSAL, 'without the reduction' );
done_testing();
