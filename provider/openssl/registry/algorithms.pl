#!/usr/bin/env perl
# usage: algorithms.pl algorithms.txt HEADER LIST SLOTS
#
# Writes the list's enumerations, the list itself, and what joins it to OpenSSL. OpenSSL tells
# newctx and get_params nothing of the algorithm that they are called for, so each algorithm needs a
# slot: a pair of functions that pass its number on.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(first max uniq);

my @COLUMNS = qw(name mode primitive family key home quirks);
my %HOMES   = (
    default => 'IN_DEFAULT_PROVIDER',
    legacy  => 'IN_LEGACY_PROVIDER',
    extra   => 'NOT_IN_OPENSSL'
);

sub read_rows ($path) {
    open my $file, '<', $path or die "cannot read $path: $!\n";
    my @lines = <$file>;
    close $file or die "cannot read $path: $!\n";

    my ( @rows, %line_of );
    for my $number ( grep { $lines[ $_ - 1 ] =~ /\A\s*[^#\s]/ } 1 .. @lines ) {
        my ( %row, @aliases );
        ( @row{@COLUMNS}, @aliases ) = split q{ }, $lines[ $number - 1 ];
        @row{qw(home since)} = split /-3[.]/, $row{home} // q{};
        die "$path:$number: a row has the columns @COLUMNS\n"
            if !defined $row{quirks} || !$HOMES{ $row{home} // q{} };
        for my $name ( map {uc} $row{name}, @aliases ) {
            die "$path:$number: line $line_of{$name} has $name too\n" if $line_of{$name};
            $line_of{$name} = $number;
        }
        $row{mode} =~ tr/-/_/;
        delete @row{ grep { $row{$_} eq q{-} } @COLUMNS };
        push @rows, { %row, names => join q{:}, $row{name}, @aliases };
    }
    return @rows;
}

sub constant ( $prefix, $word ) { return "${prefix}_" . uc $word =~ tr/-/_/r }

sub kind_of ($row) { return $row->{mode} eq 'digest' ? 'digest' : 'cipher' }

# A truncated digest, such as sha512/384, runs on the kernels of the whole one.
sub symbol_of ($row) { return $row->{primitive} =~ tr{/}{_}r . '_' . kind_of($row) }
sub stem_of   ($row) { return $row->{primitive} =~ s{/.*}{}r }

# A list of pointers ends in NULL, which is the place of a row that has none of them.
sub place_in ( $row, @symbols ) {
    my $symbol = $row->{primitive} ? symbol_of($row) : q{};
    return ( first { $symbols[$_] eq $symbol } keys @symbols ) // scalar @symbols;
}

sub pointers ( $kind, $name, @symbols ) {
    return "const struct $kind *const ${name}[] = {", ( map {"&$_, "} @symbols ), "NULL};\n";
}

sub entry ( $row, $ciphers, $digests ) {
    my @members = (
        constant( MODE   => $row->{mode} ),
        constant( FAMILY => $row->{family} // 'none' ),
        $HOMES{ $row->{home} },
        $row->{since} // 0,
        join( ' | ', map { constant( QUIRK => $_ ) } split /,/, $row->{quirks} // q{} ) || 0,
        $row->{key} // 0,
        place_in( $row, $ciphers->@* ),
        place_in( $row, $digests->@* ),
        qq{"$row->{names}"},
    );
    return '    {' . join( ', ', @members ) . "},\n";
}

sub digest_names (@rows) {
    my %number_of;
    for my $number ( grep { kind_of( $rows[$_] ) eq 'digest' } keys @rows ) {
        $number_of{$_} = $number for split /:/, $rows[$number]{names};
    }
    return map { sprintf qq{    {%d, %d, "%s"},\n}, $number_of{$_}, length, $_ }
        sort { length $a <=> length $b || $a cmp $b } keys %number_of;
}

sub batch_digest ($row) {
    return sprintf qq{ \\\n    macro("%s", "%s", %s, %s_lanes)}, $row->{names},
        $row->{names} =~ s/(?<![^:])/PBKDF2-/gr, symbol_of($row), stem_of($row);
}

# Cold, so that they lie unaligned on a few pages.
sub slot ($number) {
    return <<~"END";
        __attribute__((cold)) static void *new_context_$number(void *registry)
        {
            return registry_new_context(registry, $number);
        }

        __attribute__((cold)) static int get_params_$number(OSSL_PARAM *params)
        {
            return registry_get_params(params, $number);
        }

        END
}

sub write_file ( $path, @text ) {
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} @text or die "cannot write $path: $!\n";
    close $file         or die "cannot write $path: $!\n";
    return;
}

@ARGV == 4 or die "usage: $0 algorithms.txt HEADER LIST SLOTS\n";
my ( $source, $header, $list, $slots ) = @ARGV;
my @rows           = read_rows($source);
my @modes          = uniq map      { $_->{mode} } @rows;
my @families       = uniq sort map { $_->{family} // () } @rows;
my @with_primitive = grep          { $_->{primitive} } @rows;
my @digest_rows    = grep          { kind_of($_) eq 'digest' } @with_primitive;
my @ciphers        = uniq map { symbol_of($_) } grep { kind_of($_) eq 'cipher' } @with_primitive;
my @digests        = uniq map { symbol_of($_) } @digest_rows;

write_file(
    $header,
    sprintf(
        "enum { ALGORITHM_COUNT = %d, CIPHER_COUNT = %d, LONGEST_NAMES = %d };\n",
        scalar @rows,
        scalar @ciphers,
        max map { length $_->{names} } @rows
    ),
    'enum __attribute__((packed)) mode_id { ',
    ( map { constant( MODE => $_ ) . ', ' } @modes ),
    "MODE_COUNT };\n",
    'enum __attribute__((packed)) family { ',
    ( map { constant( FAMILY => $_ ) . ', ' } @families ),
    "FAMILY_COUNT, FAMILY_NONE = FAMILY_COUNT };\n",
    '#define EACH_SHA_DIGEST(macro)',
    ( map { batch_digest($_) } grep { $_->{primitive} =~ /\Asha/ } @with_primitive ),
    "\n"
);
write_file(
    $list,
    qq{#include "openssl/registry/algorithm.h"\n#include "openssl/registry/digest_names.h"\n\n},
    (
        uniq map { sprintf "extern const struct %s %s;\n", kind_of($_), symbol_of($_) }
            @with_primitive
    ),
    pointers( cipher => all_ciphers    => @ciphers ),
    pointers( digest => all_digests    => uniq map { stem_of($_) . '_digest' } @digest_rows ),
    pointers( digest => listed_digests => @digests ),
    "\nconst struct digest_name digest_names[] = {\n",
    digest_names(@rows),
    "    {0},\n};\n",
    "\nconst char *const family_names[FAMILY_COUNT] = {",
    ( map {qq{"$_", }} @families ),
    "};\n",
    "\nconst struct algorithm all_algorithms[ALGORITHM_COUNT] = {\n",
    ( map { entry( $_, \@ciphers, \@digests ) } @rows ),
    "};\n"
);
write_file(
    $slots,
    qq{#include "openssl/registry/registry.h"\n\n},
    ( map {"extern const struct mode ${_}_mode;\n"} @modes ),
    "\nconst struct mode *const all_modes[MODE_COUNT] = {",
    ( map {"&${_}_mode, "} @modes ),
    "};\n\n",
    ( map { slot($_) } keys @rows ),
    "struct slot slot_of(size_t number)\n{\n    switch (number) {\n",
    ( map {"    case $_: return (struct slot){new_context_$_, get_params_$_};\n"} keys @rows ),
    "    default: return (struct slot){0};\n    }\n}\n"
);
