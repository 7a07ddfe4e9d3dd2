# The instructions that are written as bytes, against an assembler that knows them.
use v5.32;
use warnings;
use experimental 'signatures';

use FindBin qw($Bin);
use lib $Bin, "$Bin/..";
use Carp       qw(croak);
use File::Temp ();
use List::Util qw(first);
use Test::More;

use Harness qw(assembly_of error_of refusal);
use PerlAsm;
use PerlAsm::Instructions qw(vector_instructions);
use PerlAsm::MachineCode  qw(machine_code);

# From llvm-mc 19, for machines that lack it.
my %KNOWN = (
    'vsha512rnds2 ymm0, ymm0, xmm0'    => 'c4e27fcbc0',
    'vsha512rnds2 ymm1, ymm2, xmm3'    => 'c4e26fcbcb',
    'vsha512rnds2 ymm9, ymm4, xmm6'    => 'c4625fcbce',
    'vsha512rnds2 ymm4, ymm13, xmm14'  => 'c4c217cbe6',
    'vsha512rnds2 ymm15, ymm15, xmm15' => 'c44207cbff',
    'vsha512msg1 ymm1, xmm2'           => 'c4e27fccca',
    'vsha512msg1 ymm12, xmm5'          => 'c4627fcce5',
    'vsha512msg2 ymm1, ymm2'           => 'c4e27fcdca',
    'vsha512msg2 ymm6, ymm11'          => 'c4c27fcdf3',
);

sub hex_of (@bytes) { return unpack 'H*', pack 'C*', @bytes }

sub our_bytes ($instruction) {
    my ( $name, @registers ) = split /,?[ ]/xms, $instruction;
    return hex_of( machine_code( vector_instructions()->{$name}{opcode}, @registers ) );
}

sub llvm_bytes ( $llvm, @instructions ) {
    my $source = File::Temp->new;
    print {$source} map {"$_\n"} '.intel_syntax noprefix', @instructions or croak $!;
    $source->flush;
    open my $listing, q{-|}, $llvm, qw(-triple=x86_64 -show-encoding), "$source" or croak $!;
    my @encodings = map {/encoding:[ ]\[(\S+)\]/xms} <$listing>;
    close $listing or croak "$llvm failed";
    return map {s/0x|,//grxms} @encodings;
}

sub every_form () {
    my @forms;
    for my $to ( 0 .. 15 ) {
        for my $from ( 0 .. 15 ) {
            push @forms, "vsha512msg1 ymm$to, xmm$from", "vsha512msg2 ymm$to, ymm$from",
                map {"vsha512rnds2 ymm$to, ymm$_, xmm$from"} 0 .. 15;
        }
    }
    return @forms;
}

sub use_all_three ( $out, $in ) {
    my $words = vsha512msg2( vsha512msg1( load( at($in) ), at($in) ), at($in) );
    return store( at($out), vsha512rnds2( $words, at($in), $words ) ^ $words );
}

is( our_bytes($_), $KNOWN{$_}, $_ ) for sort keys %KNOWN;

my %generated
    = reverse assembly_of( ['sha512'], \&use_all_three )
    =~ m{[.]byte[ ](\S+)[ ]/[*][ ](.*?)[ ][*]/}gxms;
is( scalar keys %generated, 3, 'a kernel has them as bytes' );

my $llvm = first {-x} map { glob "$_/llvm-mc-{19,2?}" } split /:/xms, $ENV{PATH};
SKIP: {
    skip( 'llvm-mc 19 or later is not installed', 2 ) if !$llvm;
    my @forms = every_form();
    is_deeply(
        [ map { our_bytes($_) } @forms ],
        [ llvm_bytes( $llvm, @forms ) ],
        @forms . ' forms'
    );
    is_deeply(
        [ map { hex_of( split /,/xms ) } values %generated ],
        [ llvm_bytes( $llvm, keys %generated ) ],
        q{the kernel's bytes are what their comments say}
    );
}

like(
    refusal( sub { our_bytes('vsha512msg2 ymm16, ymm0') } ),
    qr/cannot[ ]name[ ]ymm16/xms,
    'a high register'
);
like( error_of( ['avx2'], \&use_all_three ), qr/sha512/xms, 'a kernel without the feature' );
like(
    error_of( ['sha512'], \&use_all_three, width => 16 ),
    qr/no[ ]form[ ]for[ ]16/xms,
    '16 bytes'
);
done_testing();
