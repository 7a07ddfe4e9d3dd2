# Every row of the instruction table assembles, under the very features that it claims to need,
# from registers and from memory. A row is thus fit for use before any kernel has used it.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use List::Util qw(any);
use Test::More;

use Harness qw(assembly_of assembles);
use PerlAsm;
use PerlAsm::Instructions qw(vector_instructions);

my %SOURCES = ( unary => 1, shift => 1, binary => 2, ternary => 3 );

my $TAKES_IMMEDIATE = join q{|}, qw(
    shufp[sd] pshuf(?:d|lw|hw) palignr pblendw vperm2i128 vpblendd vpermq aeskeygenassist
    pclmulqdq gf2p8affine\w+ valign[dq] vshufi\w+ vpro[lr][dq] vpsraq vpcmpu?[bwdq] vpsh[lr]d[wdq]
    sha1rnds4 vblendps
);
my %CROSSES_LANES = map { $_ => 1 } qw(vpermd vpermq vperm2i128 vshufi32x4 vshufi64x2);

sub widths_of ($row) {
    return 16 if $row->{narrow};
    return 32 if $row->{opcode};
    return $CROSSES_LANES{ $row->{name} } ? () : 16, 32, $row->{encoding} ? () : 64;
}

sub features_for ( $row, $bytes ) {
    return [ $row->{needs} ] if $bytes == 16;
    return [ $row->{needs}, $row->{wide} // (), $bytes == 64 ? 'avx512' : 'avx2' ];
}

sub operands_for ( $row, $in, $source ) {
    my $name = $row->{name};
    return to_mask( at($in) ) if $name =~ /\Avpmovm2/xms;

    my @operands
        = ( ( map { load( at( $in, 64 * $_ ) ) } 2 .. $SOURCES{ $row->{form} } ), $source );
    push @operands, load( at($in) ) if any { $name eq $_ } qw(vpblendvb sha256rnds2);
    push @operands, 1 if $row->{form} eq 'shift' || $name =~ /\A(?:$TAKES_IMMEDIATE)\z/xms;
    return @operands;
}

sub use_in_every_way ( $row, $out, $in ) {
    my $instruction = PerlAsm::Vector->can( $row->{name} );
    my @sources     = ( load( at($in) ), at($in), at($in)->aligned );
    push @sources, at($in)->splat( $row->{element} ) if $row->{element};
    store( at($out), $instruction->( operands_for( $row, $in, $_ ) ) ) for @sources;
    return;
}

my $table = vector_instructions();
my ( $assembly, $count ) = ( q{}, 0 );
for my $row ( $table->@{ sort keys $table->%* } ) {
    for my $bytes ( widths_of($row) ) {
        $assembly .= assembly_of(
            features_for( $row, $bytes ),
            sub (@pointers) { use_in_every_way( $row, @pointers ) },
            safe_because => { $row->{name} => 'it is only assembled' },
            name         => "$row->{name}_on_$bytes",
            width        => $bytes
        );
        $count++;
    }
}
ok( assembles($assembly), "all $count forms assemble" );
ok( !assembles( assembly_of( [], sub (@) { } ) =~ s/\tret\n/\tpshufb xmm0, xmm1\n/xmsr ),
    'an instruction beyond the declared features would not' );
done_testing();
