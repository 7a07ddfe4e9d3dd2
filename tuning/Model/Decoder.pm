# What an instruction, as objdump spells it in Intel's syntax, reads, writes and does.
package Model::Decoder;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(first);

our @EXPORT_OK = qw(decode);

my ( %BIT, %KIND );
{
    my @old     = ( ( map {"${_}x ${_}l ${_}h"} qw(a c d b) ), map {"$_ ${_}l"} qw(sp bp si di) );
    my @general = ( ( map {s/(\S+)/r$1 e$1 $1/r} @old ), map {"r$_ r${_}d r${_}w r${_}b"} 8 .. 15 );
    my $bit     = 1;
    my $add     = sub ( $kinds, @names ) {
        @BIT{@names}  = ($bit) x @names;
        @KIND{@names} = @$kinds;
        $bit <<= 1;
    };
    $add->( [qw(QWORD DWORD WORD BYTE BYTE)], split q{ } )             for @general;
    $add->( [qw(XMMWORD YMMWORD ZMMWORD)], "xmm$_", "ymm$_", "zmm$_" ) for 0 .. 31;
    $add->( ['MASK'], "k$_" )                                          for 0 .. 7;
    $add->( ['FLAG'], $_ )                                             for qw(carry flags);
}

# The registers of each kind that stand for any others in a form.
my %STAND_IN = (
    QWORD   => 'r1%d',
    DWORD   => 'r1%dd',
    WORD    => 'r1%dw',
    BYTE    => 'r1%db',
    XMMWORD => 'xmm%d',
    YMMWORD => 'ymm%d',
    ZMMWORD => 'zmm%d',
    MASK    => 'k%d',
);

# Matches a mnemonic that begins as any of these patterns says.
sub beginning (@patterns) {
    my $choice = join q{|}, @patterns;
    return qr/\A(?:$choice)/;
}

my $PREFIX   = beginning(qw(rep lock bnd notrack data16 addr32 rex [cd]s\b [{]));
my $IDLE     = beginning(qw(nop endbr64 prefetch vzero pushf popf stos movs\z call ret jmp leave));
my $COMPARES = beginning(qw(cmp\z test bt\z v?ptest\z kortest ktest));
my $COPIES   = beginning(qw(mov\z v?movdq[au] v?mov[au]p[sd]));
my $BROADCASTS   = beginning(qw(vpbroadcast[dq] vbroadcast v?movddup v?lddqu));
my $MOVES        = beginning(qw([vk]?mov(?![hl]p) push pop));
my $ZEROES       = beginning(qw(xor sub\z v?pxor vxorp v?psub[bwdq]\z));
my @FLAGLESS_BMI = qw(rorx s[ah][lr]x mulx pdep pext);
my $OVERWRITES   = beginning(
    qw([vk] mov(?![hl]+p) lea pop set [lt]zcnt bs[fr] andn\z bextr bzhi bls),
    qw(pshuf[dlh] pmov pabs aesimc aeskeygen lddqu),
    @FLAGLESS_BMI
);
my $ACCUMULATES  = beginning(qw(vpternlog vperm[it]2 vpmadd52 vpsh[lr]dv vpdp vsha512));
my $KEEPS_FLAGS  = beginning( qw(c?mov lea not bswap push pop\z xchg set), @FLAGLESS_BMI );
my $IS_OF_VECTOR = qr/mm\d|\bk\d/;

sub bits_of (@names) {
    my $bits = 0;
    $bits |= $BIT{$_} // 0 for @names;
    return $bits;
}

# The flags that it reads, and those that it writes.
sub flags_of ( $mnemonic, $text ) {
    my $both = bits_of(qw(carry flags));

    return ( $BIT{carry} ) x 2 if $mnemonic eq 'adcx';
    return ( $BIT{flags} ) x 2 if $mnemonic eq 'adox';
    return $BIT{carry}, $both if $mnemonic =~ /\A(?:adc|sbb|rc[lr])\z/;
    return $both, 0 if $mnemonic =~ /\A(?:j|cmov|set)/;
    return 0, $both       if $mnemonic =~ $COMPARES;
    return 0, $BIT{flags} if $mnemonic =~ /\A(?:inc|dec)\z/;
    return 0, $mnemonic =~ $KEEPS_FLAGS || $text =~ $IS_OF_VECTOR ? 0 : $both;
}

# Whether the first operand's old value counts.
sub reads_first ( $mnemonic, $merges, @operands ) {
    return 0 if $mnemonic eq 'imul' && @operands == 3;
    return 1 if $merges             && $operands[0] =~ /mm/;
    return
           $mnemonic                        !~ $OVERWRITES
        || $mnemonic                        =~ $ACCUMULATES
        || $mnemonic                        =~ $COMPARES
        || ( $KIND{ $operands[0] } // q{} ) =~ /\A(?:BYTE|WORD)\z/;
}

sub registers_of ( $mnemonic, $merges, @operands ) {
    return bits_of( 'rax', @operands ), bits_of(qw(rax rdx))
        if @operands == 1 && $mnemonic =~ /\Ai?(?:mul|div)\z/;
    return bits_of( 'rdx', $operands[2] ), bits_of( @operands[ 0, 1 ] ) if $mnemonic eq 'mulx';
    return ( bits_of(@operands) ) x 2 if $mnemonic eq 'xchg';
    return bits_of(@operands), 0 if $mnemonic =~ $COMPARES || !@operands;
    return bits_of(
        @operands[ ( reads_first( $mnemonic, $merges, @operands ) ? 0 : 1 ) .. $#operands ] ),
        bits_of( $operands[0] );
}

sub stand_in ( $mnemonic, $place, @operands ) {
    my $operand = $operands[$place];
    my $vector  = first {/MMWORD/} map { $KIND{$_} // () } @operands;
    my ($kind)  = $KIND{$operand} // $operand =~ /\A([A-Z]+) /;

    return 2        if !$kind;
    return $operand if $place > 0  && $operand eq 'cl' && $mnemonic =~ /\A(?:s[ah]|r[oc])[lr]d?\z/;
    return $operand if $place == 2 && $operand eq 'xmm0' && $mnemonic !~ /\Av/;
    if ( $vector && !$KIND{$operand} && $kind !~ /MMWORD/ ) {
        $kind = $operand =~ /BCST/ ? $vector : 'XMMWORD';
    }
    return sprintf $STAND_IN{$kind} // $STAND_IN{QWORD}, $place + 1;
}

sub address_sum ($address) {
    return $address =~ /[+]\w+[*]\d[-+]/ ? 'lea r11, [r12+r13+8]' : 'lea r11, [r12+r13]';
}

# The same work on registers alone, or nothing if it needs no port but a load's or a store's.
sub form_of ( $mnemonic, $address, $merges, @operands ) {
    my @registers = map { stand_in( $mnemonic, $_, @operands ) } keys @operands;
    my $loads     = $address && $operands[0] !~ /\[/;

    return address_sum($address) if $mnemonic eq 'lea';
    return 'vpord ' . join ', ', map { $registers[0] =~ s/\d+/$_/r } 1 .. 3
        if $merges && $mnemonic =~ $COPIES && ( $loads || !$address );
    if ($address) {
        return q{}                     if $mnemonic =~ $MOVES || $mnemonic =~ $BROADCASTS;
        return 'vpor ymm1, ymm2, ymm3' if $mnemonic =~ /\Av(?:insert[if]|p?maskmov)/;
        return q{}                     if $mnemonic =~ /\Avextract[if]/;
        return 'pshufd xmm1, xmm2, 2'  if $mnemonic =~ /\Av?(?:pinsr|pextr|mov[hl]p)/;
    }
    return q{} if $mnemonic =~ $COPIES && $KIND{ $operands[1] };
    return "$mnemonic " . join ', ', @registers;
}

# 'scalar', 'vector' or, for 512 bits, 'wide'.
sub access_kind ( $text, $operand ) {
    return $operand =~ /\AZMM/ ? 'wide' : $text =~ $IS_OF_VECTOR ? 'vector' : 'scalar';
}

# The stack pointer's own steps cost nothing, so these two are plain moves.
sub respelled ($text) {
    1 while $text =~ s/$PREFIX\S*\s+//;
    return $text  =~ s/\Apush\s+(\w+)\z/mov QWORD PTR [rsp-8],$1/r
        =~ s/\Apop\s+(\w+)\z/mov $1,QWORD PTR [rsp]/r =~ s/[c-gs]s:(0x\w+)/[$1]/r
        =~ s/\Amovabs/mov/r;
}

# Returns `reads`, `writes` and `address_reads` as bits; the `address` as it is spelt; the kind of
# `load` and of `store`; a `form` for llvm-mca; and whether it `fuses` with the one before.
sub decode ($listed) {
    my $text = respelled($listed);
    my ( $mnemonic, $list ) = split q{ }, $text, 2;
    my %nothing = ( reads => 0, writes => 0, address_reads => 0, form => q{} );

    return \%nothing                if $mnemonic =~ $IDLE || $text eq 'xchg   ax,ax';
    return { %nothing, fuses => 1 } if $mnemonic =~ /\A(?:j|loop)/;

    my ($mask)    = $text                       =~ /[{](k\d)[}]/;
    my $merges    = $mask && $text              !~ /[{]z[}]/;
    my @operands  = split /,/, ( $list // q{} ) =~ s/[{]\w+[}]//gr;
    my $memory    = first {/\[/} @operands;
    my ($address) = $text =~ /\[(.*)\]/;
    my ( $reads, $writes ) = registers_of( $mnemonic, $merges, @operands );
    my @flags = flags_of( $mnemonic, $text );

    return { %nothing, writes => $writes | $flags[1] }
        if $mnemonic =~ $ZEROES && !$mask && $operands[-1] eq $operands[-2];

    my %decoded = (
        reads         => $reads | $flags[0] | bits_of( $mask // () ),
        writes        => $writes | $flags[1],
        address_reads => bits_of( ( $address // q{} ) =~ /(\w+)/g ),
        form          => form_of( $mnemonic, $address, $merges, @operands ),
    );
    return { %decoded, reads => $decoded{address_reads} } if $mnemonic eq 'lea';
    return \%decoded                                      if !$memory;

    my $stores
        = $memory eq $operands[0] && $mnemonic !~ $COMPARES && $mnemonic !~ /\Ai?(?:mul|div)/;
    return {
        %decoded,
        address => $address,
        store   => $stores ? access_kind( $text, $memory ) : undef,
        load    => !$stores || reads_first( $mnemonic, 0, @operands )
        ? access_kind( $text, $memory )
        : undef,
    };
}

1;
