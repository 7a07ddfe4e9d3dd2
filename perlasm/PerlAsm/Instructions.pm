# The vector instructions, as data. A name without a leading v has an SSE form and gains the v
# under AVX. A number after a name is the element size that AVX-512 can broadcast from memory.
#
#   form      binary (a, b), unary (a), shift (a, count), or ternary (a, b, c; overwrites a).
#             Immediates follow
#   needs     the feature for 16 bytes. SSE4.1 counts as avx
#   wide      the feature for more than 16 bytes, and for registers above 15
#   encoding  vex if it has no AVX-512 form; legacy if it has only the SSE form
#   result    its class, if that is not vector
#   opcode    for PerlAsm::MachineCode, if the assembler may not know it. Such an instruction has
#             only a 32-byte form, on registers, and overwrites a
#   variable_time  its time may depend on its operands, so PerlAsm::Secrets keeps secrets from it
#   commutes, narrow (16 bytes only), no_memory (registers only), third_in_xmm0,
#   last_is_narrow (only the low 16 bytes of the last operand are read)
package PerlAsm::Instructions;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

our @EXPORT_OK = qw(vector_instructions);

my %TABLE;

sub _family ( $names, %traits ) {
    for my $entry ( split q{ }, $names ) {
        my ( $name, $element ) = split /:/xms, $entry;
        $TABLE{$name} = { name => $name, element => $element, needs => 'sse2', %traits };
    }
    return;
}

sub _binary ( $names, %traits ) { return _family( $names, form => 'binary', %traits ) }
sub _unary  ( $names, %traits ) { return _family( $names, form => 'unary',  %traits ) }

_binary(
    'paddb paddw paddd:4 paddq:8 paddusb paddusw paddsb pminub pmaxub pminsw pmaxsw pavgb pavgw',
    commutes => 1 );
_binary(  'psubb psubw psubd:4 psubq:8 psubusb psubusw packuswb packsswb packssdw:4 psadbw '
        . 'punpcklbw punpckhbw punpcklwd punpckhwd punpckldq:4 punpckhdq:4 '
        . 'punpcklqdq:8 punpckhqdq:8 shufps:4 shufpd:8' );
_binary( 'pcmpeqb pcmpeqw pcmpeqd', encoding => 'vex', commutes => 1 );
_binary( 'pcmpgtb pcmpgtw pcmpgtd', encoding => 'vex' );
_unary('pshufd:4 pshuflw pshufhw');
_unary( 'pmovmskb movmskps movmskpd', encoding => 'vex', result => 'scalar', no_memory => 1 );
_family( 'psllw pslld psllq psrlw psrld psrlq psraw psrad pslldq psrldq', form => 'shift' );

_binary( 'pshufb palignr', needs => 'ssse3' );
_binary( 'psignb psignw psignd', needs => 'ssse3', encoding => 'vex' );
_unary( 'pabsb pabsw pabsd:4', needs => 'ssse3' );

_binary( 'pminud:4 pmaxud:4 pminuw pmaxuw', needs => 'avx', commutes => 1 );
_binary( 'packusdw:4', needs => 'avx' );
_binary( 'pblendw pcmpeqq pcmpgtq vpblendvb vblendps', needs => 'avx', encoding => 'vex' );

# Intel's table of data-operand-independent timing marks every vector multiplication of integers,
# and vplzcnt, as depending on the data under some values of MXCSR.
_binary( 'pmullw pmulhuw pmuludq:8 pmaddwd', variable_time => 1, commutes => 1 );
_binary( 'pmaddubsw',                        variable_time => 1, needs    => 'ssse3' );
_binary( 'pmulld:4',                         variable_time => 1, needs    => 'avx', commutes => 1 );
_family( 'vpmadd52luq:8 vpmadd52huq:8', variable_time => 1, needs => 'ifma', form => 'ternary' );

_binary( 'vpsllvd:4 vpsllvq:8 vpsrlvd:4 vpsrlvq:8 vpsravd:4 vpermd:4', needs => 'avx2' );
_binary( 'vperm2i128 vpblendd', needs => 'avx2', encoding => 'vex' );
_unary( 'vpermq:8', needs => 'avx2' );    # by an immediate

_binary( 'aesenc aesenclast aesdec aesdeclast', needs => 'aesni', wide => 'vaes' );
_unary( 'aesimc aeskeygenassist', needs => 'aesni', encoding => 'vex', narrow => 1 );
_binary( 'pclmulqdq', needs => 'pclmul', wide => 'vpclmul' );
_binary( 'gf2p8affineqb:8 gf2p8affineinvqb:8 gf2p8mulb', needs => 'gfni' );
_binary(
    'sha1rnds4 sha1nexte sha1msg1 sha1msg2',
    needs    => 'sha',
    encoding => 'legacy',
    narrow   => 1
);
_binary( 'sha256msg1 sha256msg2', needs => 'sha', encoding => 'legacy', narrow => 1 );
_binary( 'sha256rnds2', needs => 'sha', encoding => 'legacy', narrow => 1, third_in_xmm0 => 1 );

my %SHA512 = ( needs => 'sha512', encoding => 'vex', no_memory => 1 );
_family( 'vsha512rnds2', %SHA512, opcode => 0xcb, last_is_narrow => 1, form => 'ternary' );
_binary( 'vsha512msg1', %SHA512, opcode => 0xcc, last_is_narrow => 1 );
_binary( 'vsha512msg2', %SHA512, opcode => 0xcd );

_binary(
    'vprolvd:4 vprolvq:8 vprorvd:4 vprorvq:8 vpsllvw vpsrlvw vpsravq:8 vpermw valignd:4 valignq:8 '
        . 'vshufi32x4:4 vshufi64x2:8 vpblendmb vpblendmw vpblendmd:4 vpblendmq:8',
    needs => 'avx512'
);
_unary( 'vprold:4 vprolq:8 vprord:4 vprorq:8 vpsraq:8', needs => 'avx512' );
_family(
    'vpermi2w vpermi2d:4 vpermi2q:8 vpermt2w vpermt2d:4 vpermt2q:8',
    form  => 'ternary',
    needs => 'avx512'
);
_binary(
    'vpcmpb vpcmpw vpcmpd:4 vpcmpq:8 vpcmpub vpcmpuw vpcmpud:4 vpcmpuq:8 '
        . 'vptestmb vptestmw vptestmd:4 vptestmq:8 vptestnmb vptestnmw vptestnmd:4 vptestnmq:8',
    needs  => 'avx512',
    result => 'mask'
);
_unary(
    'vpmovb2m vpmovw2m vpmovd2m vpmovq2m',
    needs     => 'avx512',
    result    => 'mask',
    no_memory => 1
);
_unary( 'vpmovm2b vpmovm2w vpmovm2d vpmovm2q', needs => 'avx512', no_memory => 1 );

_binary( 'vpermb vpmultishiftqb:8 vpshldw vpshldd:4 vpshldq:8 vpshrdw vpshrdd:4 vpshrdq:8',
    needs => 'vbmi' );
_family(
    'vpermi2b vpermt2b vpshldvw vpshldvd:4 vpshldvq:8 vpshrdvw vpshrdvd:4 vpshrdvq:8',
    form  => 'ternary',
    needs => 'vbmi'
);

sub vector_instructions () { return \%TABLE }

1;
