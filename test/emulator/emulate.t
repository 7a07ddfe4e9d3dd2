#!/usr/bin/env perl
# Usage: emulate.t SUBJECT, the static build of subject.c.
# A pass under the emulator means something only if failures come through.
use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp ();
use FindBin    qw($RealBin);
use IPC::Open3 qw(open3);
use Test::More;

my ($subject) = @ARGV;
delete @ENV{ qw(EMULATE_CPU EMULATE_INPUT EMULATE_UNPATCHED), grep { /\ASLICED_/x } keys %ENV };

sub content_of ($file) {
    seek $file, 0, 0;
    local $/ = undef;
    return <$file> // q{};
}

# Returns the status, standard output and standard error.
sub emulate (@command) {
    my @files   = map { File::Temp->new } 1 .. 2;
    my @streams = map { '>&' . fileno $_ } @files;
    my $process = open3( undef, @streams, "$RealBin/emulate", @command );
    waitpid $process, 0;
    return ( $? >> 8, map { content_of($_) } @files );
}

sub expect ( $name, $command, $wanted_status, $wanted_text ) {
    my ( $status, $output, $errors ) = emulate( $command->@* );
    is( $status, $wanted_status, "$name: status" );
    like( $output . $errors, $wanted_text, "$name: text" );
    return;
}

{
    local $ENV{SLICED_DISABLE} = 'gfni, sha';
    my $long = 'x' x 1000;
    is_deeply(
        [ emulate( $subject, 'echo', 'two words', q{}, $long ) ],
        [ 0, "[two words][][$long]", '[SLICED_DISABLE=gfni, sha]' ],
        'arguments, settings and both streams'
    );
}

{
    my $input = File::Temp->new;
    print {$input} map { "line $_\n" } 1 .. 1000;
    $input->flush;
    local $ENV{EMULATE_INPUT} = $input->filename;
    is_deeply( [ emulate( $subject, 'copy' ) ], [ 0, content_of($input), q{} ], 'standard input' );
}
{
    my ( undef, $usual_code ) = emulate( $subject, 'sum-of-code' );
    local $ENV{EMULATE_UNPATCHED} = 1;
    my ( undef, $original_code ) = emulate( $subject, 'sum-of-code' );
    my ($is_wrong) = emulate( $subject, 'corrected' );
    is( $usual_code ne $original_code, !!$is_wrong, 'patches for a Bochs that needs them, only' );
    note( $is_wrong ? 'this Bochs needs patches' : 'this Bochs needs no patches' );
}

is_deeply(
    [ emulate( $subject, 'features' ) ],
    [ 0, 'ssse3 avx avx2 bmi2 aesni pclmul sha vaes vpclmul gfni avx512 vbmi ifma ', q{} ],
    'the CPU has every feature but one'
);
{
    local $ENV{SLICED_TEST_CLAIM_SHA512} = 1;
    expect( 'claiming SHA512', [ $subject, 'features' ], 0, qr/vbmi[ ]sha512[ ]ifma[ ]\z/x );
}

expect( 'masked moves',   [ $subject, 'masked-moves' ], 0,   qr/\A\d{3}[ ]checks[ ]held/x );
expect( 'errata',         [ $subject, 'corrected' ],    0,   qr/\A\d{3}[ ]checks[ ]held/x );
expect( 'a failed check', [ $subject, 'unheard-of' ],   1,   qr/\AFAIL.*unheard-of/x );
expect( 'a bad opcode',   [ $subject, 'invalid' ],      132, qr/invalid[ ]opcode.*0x4/x );
expect( 'abort',          [ $subject, 'abort' ],        134, qr/signal[ ]6/x );
expect( 'a handler',      [ $subject, qw(fault handled) ], 11, qr/page[ ]fault/x );

my %access = (
    before      => 'reading',
    after       => 'reading',
    unmapped    => 'reading',
    masked      => 'writing',
    'read-only' => 'writing',
);
for my $kind ( sort keys %access ) {
    my $same_address = qr/\A (0x[[:xdigit:]]{12}) emulate: .* $access{$kind} [ ] \1 [ ]/x;
    expect( "fault, $kind", [ $subject, 'fault', $kind ], 139, $same_address );
}

expect( 'a dynamic program', [$^X],               125, qr/-static/x );
expect( 'a script',          [$0],                125, qr/not[ ]an[ ]ELF/x );
expect( 'no program',        ["$subject.absent"], 125, qr/cannot[ ]read/x );
{
    local $ENV{EMULATE_BOCHS} = 'false';
    expect( 'a broken emulator', [ $subject, 'echo' ], 125, qr/Bochs[ ]stopped/x );
}
{
    local $ENV{EMULATE_SECONDS} = 1;
    expect( 'the time limit', [ $subject, 'spin' ], 124, qr/no[ ]end/x );
}

done_testing();
