#!/usr/bin/perl
# Writes the published test vectors as the C table that sliced-check and sliced-switch run.
use v5.32;
use warnings;
use experimental 'signatures';

my $MOST_ITERATIONS = 4096;

sub read_stanzas ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my @paragraphs = do { local $/ = ''; <$file> };
    close $file or die "cannot read $path: $!\n";
    return grep {%$_} map { +{/^(\w+) =[ ]?(.*)$/mg} } @paragraphs;
}

# OpenSSL's rule, and ours, is not to encrypt with an XTS key whose halves are equal.
sub cipher (%stanza) {
    return if $stanza{Cipher} =~ /-XTS\z/ && $stanza{Key} =~ /\A(.+)\1\z/;
    return (
        name     => $stanza{Cipher},
        key      => $stanza{Key},
        iv       => $stanza{IV},
        'aad[0]' => $stanza{AAD},
        'aad[1]' => $stanza{AAD2},
        'aad[2]' => $stanza{AAD3},
        input    => $stanza{Plaintext},
        output   => $stanza{Ciphertext},
        tag      => $stanza{Tag},
        stealing => $stanza{Stealing},
    );
}

# EVP takes whole bytes, so a last partial one is left out.
sub f8 (%stanza) {
    my $digits = 2 * int( $stanza{Bits} / 8 );
    return (
        name => 'KASUMI-F8',
        key  => $stanza{Key},
        iv   =>
            sprintf( '%s%02x000000', $stanza{Count}, 8 * $stanza{Bearer} + 4 * $stanza{Direction} ),
        input  => substr( $stanza{Plaintext},  0, $digits ),
        output => substr( $stanza{Ciphertext}, 0, $digits ),
    );
}

sub f9 (%stanza) {
    return (
        name      => 'KASUMI-F9',
        key       => $stanza{Key},
        iv        => $stanza{Count} . $stanza{Fresh},
        input     => $stanza{Message},
        output    => $stanza{Mac},
        direction => $stanza{Direction},
        bits      => $stanza{Bits},
    );
}

sub hmac (%stanza) {
    return (
        name   => 'HMAC',
        digest => $stanza{Hmac},
        key    => $stanza{Key},
        input  => $stanza{Input},
        output => $stanza{Output},
    );
}

# Someone is waiting for the command.
sub pbkdf2 (%stanza) {
    return if $stanza{Iterations} > $MOST_ITERATIONS;
    return (
        name       => 'PBKDF2',
        digest     => $stanza{Pbkdf2},
        key        => $stanza{Password},
        input      => $stanza{Salt},
        iterations => $stanza{Iterations},
        output     => $stanza{Output},
    );
}

# Nothing for the GSM and GPRS stanzas, which are f8 under other names.
sub known_answer (%stanza) {
    return cipher(%stanza) if $stanza{Cipher};
    return f8(%stanza)     if defined $stanza{Bearer};
    return f9(%stanza)     if $stanza{Mac};
    return hmac(%stanza)   if $stanza{Hmac};
    return pbkdf2(%stanza) if $stanza{Pbkdf2};
    return (
        name   => 'POLY1305',
        key    => $stanza{Key},
        input  => $stanza{Input},
        output => $stanza{Poly1305}
    ) if $stanza{Poly1305};
    return ( name => $stanza{Digest}, input => $stanza{Input}, output => $stanza{Output} )
        if $stanza{Digest};
    return;
}

sub c_value ( $field, $value ) {
    return qq{"$value"} if $field =~ /\A(?:name|digest|stealing)\z/;
    return $value       if $field =~ /\A(?:direction|bits|iterations)\z/;
    my @bytes = unpack '(A2)*', $value;
    return sprintf '{(uint8_t[]){%s}, %d}', join( ', ', map {"0x$_"} @bytes ), scalar @bytes;
}

sub c_entry (%answer) {
    my @fields = grep { length $answer{$_} } sort keys %answer;
    return if !@fields;
    return '    {' . join( ', ', map { ".$_ = " . c_value( $_, $answer{$_} ) } @fields ) . "},\n";
}

sub write_file ( $path, @text ) {
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} @text;
    close $file or die "cannot write $path: $!\n";
    return;
}

@ARGV == 3 or die "usage: $0 VECTOR_FOLDER OUTPUT.c DEPFILE\n";
my ( $folder, $output, $depfile ) = @ARGV;
opendir my $listing, $folder or die "cannot read $folder: $!\n";
my @paths = map {"$folder/$_"} sort grep {/[.]txt\z/} readdir $listing;

write_file(
    $output,
    qq{#include "common/known_answers.h"\n\nconst struct known_answer known_answers[] = \{\n},
    ( map { c_entry( known_answer(%$_) ) } map { read_stanzas($_) } @paths ),
    "    {0},\n};\n"
);
write_file( $depfile, join( ' ', "$output:", map {s/([ #])/\\$1/gr} $folder, @paths ), "\n" );
