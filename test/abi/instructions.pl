#!/usr/bin/perl
# Reads the machine code of every generated kernel, whether or not this CPU can run it.
# Usage: instructions.pl CORE_ARCHIVE ARCHIVE_OF_BAD_EXAMPLES MANIFEST...
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp ();
use JSON::PP   qw(decode_json);
use List::Util qw(any none);
use Test::More;

my $WIDE_REGISTER = qr/\b[yz]mm(?:\d|1[0-5])\b/xms;    # the others cannot slow SSE code down

sub output_of (@command) {
    open my $output, q{-|:raw}, @command or BAIL_OUT("cannot run $command[0]: $!");
    my @lines = <$output>;
    close $output or BAIL_OUT("@command failed");
    return @lines;
}

# An objdump that lacks the SHA512 instructions loses its place after one. So each becomes a
# vpshufb on the same registers: prefix 66 for F2, and opcode 0.
sub without_sha512 ($bytes) {
    my $operands = join q{}, map { sprintf '\x%02x', $_ << 3 | 0b111 } 0 .. 15;
    return $bytes =~ s{\xc4[\x42\x62\xc2\xe2] \K ([$operands]) [\xcb-\xcd] (?=[\xc0-\xff])}
                      {pack 'C2', ord($1) & ~0b10, 0}grexms;
}

# Gives name => [instruction...].
sub functions_in ( $archive, $member ) {
    my $copy = File::Temp->new;
    print {$copy} without_sha512( join q{}, output_of( qw(ar p), $archive, $member ) )
        or BAIL_OUT("cannot copy $member: $!");
    $copy->flush;

    my ( %functions, $function );
    for ( output_of( qw(objdump -d -M intel --no-show-raw-insn), "$copy" ) ) {
        if    (/\A\p{XDigit}+[ ]<(\S+)>:/xms)      { $function = $functions{$1} = [] }
        elsif (/\A\s*\p{XDigit}+:\t(.*?)\s*\z/xms) { push $function->@*, $1 }
    }
    return \%functions;
}

# The functions of each object that was assembled from a .S file.
sub objects_in ($archive) {
    return map { functions_in( $archive, $_ ) }
        map {/\A(.*[.]S[.]o)$/xms} output_of( qw(ar t), $archive );
}

sub callees (@code) {
    return map {/\Acall\s.*<([^+>]+)>/xms} @code;
}

sub with_subroutines ( $object, $name, $visited = {} ) {
    return if $visited->{$name}++;
    my @code = $object->{$name}->@*;
    return @code, map { with_subroutines( $object, $_, $visited ) } callees(@code);
}

# Only pops may stand between a vzeroupper and the return.
sub returns_clean (@code) {
    my $is_clean = 0;
    for (@code) {
        return 0 if /\Aret/xms && !$is_clean;
        $is_clean = /\Avzeroupper/xms || $is_clean && /\Apop/xms;
    }
    return 1;
}

# The planner believes these.
my %is_declared_512;

sub faults_of ( $object, $name ) {
    my @own    = $object->{$name}->@*;
    my @all    = with_subroutines( $object, $name );
    my $wide   = any { $_ =~ $WIDE_REGISTER } @all;
    my $vex    = any {/\A(?:[{]\w+[}]\s)?v/xms} @all;
    my $is_512 = any {/\bzmm/xms} @all;
    my @legacy = grep { /\bxmm\d/xms && !/\A(?:[{]\w+[}]\s)?v/xms } @all;

    # SHA-NI has no VEX form, and costs nothing beside VEX code that leaves the upper halves clean.
    @legacy = grep { !/\Asha/xms } @legacy if !$wide;
    return (
        ( any {/[(]bad[)]/xms} @all )           ? 'unreadable'              : (),
        $own[0] ne 'endbr64'                    ? 'no endbr64'              : (),
        $wide && !returns_clean(@own)           ? 'no vzeroupper'           : (),
        $vex && @legacy                         ? 'SSE beside VEX'          : (),
        ( $is_512 xor $is_declared_512{$name} ) ? 'not as wide as declared' : (),
    );
}

# Gives name => faults for each function that no other one calls.
sub faults_in ($archive) {
    my %faults;
    for my $object ( objects_in($archive) ) {
        my %is_subroutine = map { $_ => 1 } callees( map { $_->@* } values $object->%* );
        $faults{$_} = join q{, }, faults_of( $object, $_ )
            for grep { !$is_subroutine{$_} } keys $object->%*;
    }
    return %faults;
}

plan skip_all => 'objdump is not installed' if none { -x "$_/objdump" } split /:/xms, $ENV{PATH};

my ( $core, $bad_examples, @manifests ) = @ARGV;
$is_declared_512{ $_->{name} } = $_->{widest} == 64
    for map { decode_json( join q{}, output_of( 'cat', $_ ) )->{functions}->@* } @manifests;

my %faults = faults_in($core);
cmp_ok scalar keys %faults, '>', 100, 'found ' . keys(%faults) . ' kernels';
is_deeply [ map {"$_: $faults{$_}"} grep { $faults{$_} } sort keys %faults ], [], 'none is at fault'
    or diag map {"$_: $faults{$_}\n"} grep { $faults{$_} } sort keys %faults;

is_deeply { faults_in($bad_examples) },
    {
    without_landing_pad     => 'no endbr64',
    dirty_on_one_way_out    => 'no vzeroupper, not as wide as declared',
    dirtied_by_a_subroutine => 'no vzeroupper',
    with_a_bad_opcode       => 'unreadable',
    mixing_encodings        => 'SSE beside VEX',
    },
    'each bad example is caught';
done_testing;
