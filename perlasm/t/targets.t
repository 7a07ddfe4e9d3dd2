# One body, every target: lowering, feature checks, fusion, and what surrounds the code.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Test::More;

use Harness qw(test_input can_run test_kernel run_generated assembly_of error_of);
use PerlAsm;
use PerlAsm::Output   qw(take_assembly);
use PerlAsm::Features qw(feature_bit);

sub storing ($make) {
    return sub ( $out, $in ) {
        store( at($out), $make->( map { load( at( $in, 64 * $_ ) ) } 0 .. 2 ) );
    };
}

sub count_of ( $pattern, $text ) { return scalar( () = $text =~ /^\t$pattern\b/gxms ) }

subtest 'instructions outside the declared features fail' => sub {
    my $round = storing( sub ( $x, $y, $ ) { aesenc( $x, $y ) } );
    like( error_of( [], $round ), qr/aesenc[ ]needs[ ]aesni.*targets[.]t/xms, 'a missing feature' );
    like( error_of( [qw(aesni avx2)], $round ), qr/needs[ ]vaes/xms, 'a width that needs another' );
    like( error_of( [], $round, width => 32 ), qr/needs[ ]avx2/xms, 'a width with no registers' );
    like(
        error_of( ['avx512'], storing( sub ( $x, $y, $ ) { pcmpeqb( $x, $y ) } ) ),
        qr/no[ ]form/xms,
        'an instruction that AVX-512 dropped'
    );
    like( error_of( ['sse5'], $round ), qr/unknown[ ]CPU[ ]feature/xms, 'an unknown feature' );
};

subtest 'mistakes in a generator are named' => sub {
    like(
        error_of( [], sub ( $out, $in ) { return if $out == $in } ),
        qr/use[ ]branch/xms,
        'if on a condition'
    );
    my $forgetful = sub ( $out, $in ) {
        my $sum;
        branch( $in == 0, [], sub { $sum = $in + 1 } );
        store( at($out), $sum );
    };
    like( error_of( [], $forgetful ), qr/carried[ ]variables/xms,
        'a variable that is not carried' );
    like( error_of( ['avx2'], storing( sub ( $x, $y, $ ) { $x ^ $y->as(16) } ) ),
        qr/mixes/xms, 'mixed widths' );
};

subtest 'logic' => sub {
    my $majority = storing( sub ( $x, $y, $z ) { $x & $y | $z & ( $x | $y ) } );
    my $fused    = assembly_of( ['avx512'], $majority );
    like( $fused, qr/vpternlogd[^\n]*232$/xms, 'majority is one vpternlog' );
    is( count_of( 'vp(?:and|or)d', $fused ), 0, 'with no gate left over' );
    is( count_of( 'pandn',         assembly_of( [], storing( sub ( $x, $y, $ ) { $x & ~$y } ) ) ),
        1, 'and-not' );
    is(
        count_of(
            'paddd', assembly_of( [], storing( sub ( $x, $y, $ ) { paddd( $x, $y ); $x } ) )
        ),
        0,
        'dead code is dropped'
    );

    my $overwritten = sub ( $out, $in ) {
        my $early = load( at($in) ) ^ at($out);
        store( at($out),       zero() );
        store( at( $out, 64 ), $early & load( at( $in, 64 ) ) );
    };
    is( count_of( 'vpternlogd', assembly_of( ['avx512'], $overwritten ) ),
        0, 'a read stays before a write' );
};

subtest 'the frame' => sub {
    my $of = sub ($bytes) {
        sub ( $out, $in ) { store( scratch($bytes), load( at($in) ) ) }
    };
    my $text = assembly_of( ['avx512'], $of->(3136) );
    is( count_of( $_, $text ), 1, "has $_" ) for qw(endbr64 vzeroupper);
    like( $text, qr/[.]note[.]GNU-stack/xms, 'is not executable' );
    like(
        error_of( ['avx512'], $of->(3137) ),
        qr/needs[ ]a[ ]workspace/xms,
        'has a limit on the stack'
    );

    my $with_callee = sub (@pointers) {
        $of->(1600)->(@pointers);
        subroutine( 'callee', sub (@own) { $of->(1600)->(@own); () }, @pointers );
    };
    like( error_of( [], $with_callee ), qr/3200[ ]bytes/xms, 'which counts its subroutines' );
    take_assembly();
    unlike( assembly_of( [], $with_callee, workspace => 1 ),
        qr/rsp/xms, 'in a workspace leaves rsp alone' );
};

subtest 'features are numbered as in C' => sub {
    open my $header, '<', "$Bin/../../provider/core/cpu.h" or BAIL_OUT("cpu.h: $!");
    my %shifts = map {/CPU_(\w+)[ ]=[ ]1[ ]<<[ ](\d+)/xms} <$header>;
    close $header or BAIL_OUT("cpu.h: $!");
    is( feature_bit(lc), 1 << $shifts{$_}, $_ ) for sort keys %shifts;
};

# Writes, one after another: broadcasts of each size from memory, a vector and a scalar; then the
# same keyed step with a broadcast key and with a key for each lane.
sub broadcasts ( $out, $in ) {
    my $step    = sub ($key) { paddd( load( at( $in, 64 ) ), $key ) ^ $key };
    my @vectors = (
        ( map { broadcast( at($in),                $_ ) } 1, 2, 4, 8, 16 ),
        ( map { broadcast( load( at($in) ),        $_ ) } 1, 2, 4, 8, 16 ),
        ( map { broadcast( load_scalar( at($in) ), $_ ) } 1, 2, 4, 8 ),
        $step->( at($in)->splat(4) ),
        $step->( at($in) ),
    );
    store( at( $out, width() * $_ ), $vectors[$_] ) for keys @vectors;
    return;
}

sub expected_broadcasts ($width) {
    my $repeated = sub ($size) { substr( test_input(), 0, $size ) x ( $width / $size ) };
    my $step     = sub ($key) {
        my @words = unpack 'V*', substr test_input(), 64, $width;
        return pack 'V*', map { ( shift(@words) + $_ ^ $_ ) & 0xffffffff } unpack 'V*', $key;
    };
    return pack 'a4096', join q{}, ( map { $repeated->($_) } ( 1, 2, 4, 8, 16 ) x 2, 1, 2, 4, 8 ),
        map { $step->( $repeated->($_) ) } 4, $width;
}

for my $target ( [ 16, 'sse2' ], [ 16, 'ssse3' ], [ 16, 'avx' ], [ 32, 'avx2' ], [ 64, 'avx512' ] )
{
    my ( $width, $feature ) = $target->@*;
SKIP: {
        skip( "neither this CPU nor an emulator has $feature", 1 ) if !can_run($feature);
        test_kernel( [$feature], \&broadcasts );
        ok( ( run_generated($feature) )[0] eq expected_broadcasts($width),
            "broadcasts and keys on $feature" );
    }
}

done_testing();
