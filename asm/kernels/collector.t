# Declarations become the right C, and each kind of contradiction among them is refused.
use v5.32;
use warnings;
use experimental 'signatures';

use Test::More;

use PerlAsm;
use PerlAsm::Output    qw(take_assembly);
use kernels::Collector qw(collect);
use kernels::Declare   qw(:DEFAULT take_manifest);
use kernels::Table     qw(table_source helpers_header);

my %TOY
    = ( name => 'toy-avx2', primitive => 'toy_cipher', features => ['avx2'], constant_time => 1 );

sub nothing (@) {return}

sub function ( $role, %changes ) {
    return kernel_function( { %TOY, %changes }, $role, 2, \&nothing );
}

sub form (%changes) {
    return declare_form(
        name     => 'toy-keys',
        features => [],
        bytes    => 96,
        both     => \&nothing,
        %changes
    );
}

sub manifest_of ($generator) {
    $generator->();
    my $manifest = take_manifest();
    take_assembly();
    return $manifest;
}

# One generator declares the toy kernel, with these %changes, and $other is a second generator.
sub merged ( $other, %changes ) {
    my $first = sub { declare_kernel( block => { %TOY, %changes }, batch => 4 ); function('ctr') };
    return collect( map { manifest_of($_) } $first, $other );
}

sub refused ( $complaint, @arguments ) {
    return like( eval { merged(@arguments); 'accepted' } // $@, qr/\Q$complaint/xms, $complaint );
}

sub source_has ( $all, @texts ) {
    my $source = table_source($all);
    like( $source, qr/\Q$_/xms, $_ ) for @texts;
    return $source;
}

my $all
    = merged( sub { function( 'set_key', features => ['ssse3'] ); form() }, form => 'toy-keys' );
source_has(
    $all,
    'kernel_fn toy_avx2_ctr;',
    'case OP_CTR: return toy_avx2_ctr;',
    '.code_for = toy_avx2_code,',
    '.set_key = toy_avx2_set_key,',
    '.set_key_wipes = true,',
    '.batch = 4,',
    '.traits.needs = CPU_AVX2,',
    '.traits.primitive = &toy_cipher,',
    '.form = &toy_keys_form,',
    '.prepare[DECRYPT] = toy_keys_prepare,',
    '&toy_avx2_kernel.traits,',
);

my $helper = sub { function( 'helper', c_parameters => 'void *keys' ) };
$all = merged( $helper, in_c => { set_key => 'toy_set_key' } );
unlike( source_has( $all, '.set_key = toy_set_key,' ), qr/wipes/xms, 'C does not wipe by itself' );
like( helpers_header($all), qr/\Qvoid toy_avx2_helper(void *keys);/xms, 'C can call its helper' );

my $sharer = sub (%changes) {
    my %kernel = ( %TOY, name => 'toy-other', shares => { ctr => $TOY{name} }, %changes );
    return sub { declare_kernel( block => \%kernel ) };
};
is( merged( $sharer->() )->{kernels}{'toy-other'}{roles}{ctr}{symbol}, 'toy_avx2_ctr', 'sharing' );

refused( 'toy_avx2_ofb needs more features', sub { function( 'ofb', features => ['vaes'] ) } );
refused(
    'toy_keys_prepare needs more features',
    sub { form( features => ['gfni'] ) },
    form => 'toy-keys'
);
refused( 'needs more features than toy-other', $sharer->( features => ['avx'] ) );
refused( 'toy_avx2_ofb is not constant-time',  sub { function( 'ofb', constant_time => 0 ) } );
refused( 'toy_avx2_ctr is given twice',        sub { function('ctr') } );
refused( 'ctr of toy-avx2 is given twice',
    sub { function( 'ofb', same_function => { ofb => 'ctr' } ) } );
refused( 'ctr of toy-avx2 is given twice',     \&nothing, in_c => { ctr => 'toy_ctr' } );
refused( 'batch of toy-avx2 is given twice',   sub { add_members( $TOY{name}, batch => 8 ) } );
refused( 'toy-avx2 is given twice',            sub { declare_kernel( block => \%TOY ) } );
refused( 'no kernel reaches toy_keys_prepare', \&form );
refused( 'no kernel reaches toy_avx2_helper',  $helper );
refused( 'no kernel reaches stray',
    sub { kernel( %TOY, name => 'stray', arguments => 0, body => \&nothing ) } );
refused( 'toy-typo, which is not among the kernels',
    sub { function( 'ofb', name => 'toy-typo' ) } );
refused( 'toy-keys, which is not among the forms',   \&nothing, form => 'toy-keys' );
refused( 'toy-avx2 can have no role absorb',         sub { function('absorb') } );
refused( 'toy-avx2 has no ofb of its own',           $sharer->( shares => { ofb => $TOY{name} } ) );
refused( 'toy-typo, which is not among the kernels', $sharer->( block  => 'toy-typo' ) );
refused( 'toy-other has no function',                $sharer->( shares => {} ) );

my $in_workspace = sub ( $role, $arguments ) {
    my $body = sub (@) { store( scratch(5000), zero() ) };
    return sub { kernel_function( { %TOY, workspace => 1 }, $role, $arguments, $body ) };
};
source_has(
    merged( $in_workspace->( 'ofb', 5 ) ),
    '.traits.workspace_bytes = 5056,',
    '.traits.stack_bytes = 16,'
);
refused( 'no workspace where toy_avx2_ofb',     $in_workspace->( 'ofb',     4 ) );
refused( 'no workspace where toy_avx2_set_key', $in_workspace->( 'set_key', 3 ) );

my %AVX512 = ( features => ['avx512'] );
my $clear  = sub ( $memory, @ ) { store( at($memory), zero() ) };
my $clears = sub (%changes) { kernel_function( { %TOY, %AVX512, %changes }, 'ofb', 1, $clear ) };
my $narrow = sub (@arguments) { merged( @arguments, %AVX512 ) };
my $WIDE   = '.traits.uses_512_bits = true,';
unlike( table_source( $narrow->( sub { $clears->( width => 32 ) } ) ),
    qr/\Q$WIDE/xms, 'AVX-512 on 256 bits is not wide' );
source_has( $narrow->($clears),                                                       $WIDE );
source_has( $narrow->( sub { form( %AVX512, both => $clear ) }, form => 'toy-keys' ), $WIDE );

$all = $narrow->( sub { $clears->(); $sharer->( %AVX512, shares => { ofb => $TOY{name} } )->() } );
is( $all->{kernels}{'toy-other'}{widest}, 64, 'a shared function brings its width' );

my $fused = sub {
    my %other = ( %AVX512, name => 'toy-other', block => $TOY{name} );
    declare_kernel( block => { %TOY, %other } );
    $clears->(%other);
};
refused( 'toy-other has 512-bit code, which toy-avx2 does not', $fused );
done_testing;
