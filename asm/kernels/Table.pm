# Spells what kernels::Collector has merged as C.
package kernels::Table;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(uniq);

use kernels::Collector qw(uses_512_bits);
use kernels::Kinds     qw(%KINDS);

our @EXPORT_OK = qw(table_source helpers_header);

my $BANNER = "/* Written by asm/kernels/collect.pl, from the generators' declarations. */\n";

sub _identifier ( $name, $suffix ) { return "${name}_$suffix" =~ tr/-/_/r }

sub _initialiser (%members) {
    return join q{}, "{\n", ( map {"    .$_ = $members{$_},\n"} sort keys %members ), '}';
}

sub _form ($form) {
    my $prepare = $form->{prepare};
    my $members = _initialiser(
        name  => qq{"$form->{name}"},
        bytes => $form->{bytes},
        wipes => 'true',
        map { ( "prepare[\U$_]" => $prepare->{$_} ) } keys $prepare->%*
    );
    return ( map {"prepare_fn $_;\n"} uniq sort values $prepare->%* ),
        'static const struct key_form ' . _identifier( $form->{name}, 'form' ) . " = $members;\n";
}

# What a fused mode is built on is the block kernel whose keys it reads.
sub _primitive ($kernel) {
    return $kernel->{block} ? _identifier( $kernel->{block}, 'kernel' ) : $kernel->{primitive};
}

sub _traits ($kernel) {
    return (
        'traits.name'          => qq{"$kernel->{name}"},
        'traits.needs'         => join( ' | ', map {"CPU_\U$_"} $kernel->{features}->@* ) || 0,
        'traits.constant_time' => $kernel->{constant_time} ? 'true' : 'false',
        'traits.by_name_only'  => $kernel->{by_name_only}  ? 'true' : 'false',
        'traits.uses_512_bits' => uses_512_bits($kernel)   ? 'true' : 'false',
        'traits.kind'          => "KERNEL_\U$kernel->{kind}",
        'traits.primitive'     => _primitive($kernel) ? q{&} . _primitive($kernel) : 'NULL',
        map { ( "traits.$_" => $kernel->{$_} // 0 ) } qw(stack_bytes workspace_bytes),
    );
}

# Takes the members that are spelt as calls of code_for, and defines that function in their place.
sub _code_for ( $kernel, $members ) {
    my %code = map { /\Acode_for[(](\w+)/xms ? ( $1 => delete $members->{$_} ) : () }
        keys $members->%*;
    $members->{code_for} = _identifier( $kernel->{name}, 'code' );
    return
        "__attribute__((cold)) static kernel_fn *$members->{code_for}(enum operation operation)\n{\n",
        "    switch (operation) {\n", ( map {"    case $_: return $code{$_};\n"} sort keys %code ),
        "    default: return NULL;\n    }\n}\n";
}

sub _entry ($kernel) {
    my $kind    = $KINDS{ $kernel->{kind} };
    my %members = ( _traits($kernel), $kernel->{members}->%* );
    my @lines;

    # A primitive's symbol ends in its type, as aes_cipher does.
    push @lines,
        map {"extern const struct $_ $kernel->{primitive};\n"}
        ( $kernel->{primitive} // q{} ) =~ /_([^_]+)\z/xms;
    for my $role ( grep { $kind->{roles}{$_} } sort keys $kernel->{roles}->%* ) {
        my ( $type, $member ) = $kind->{roles}{$role}->@*;
        my $function = $kernel->{roles}{$role};
        push @lines, "$type $function->{symbol};\n";
        $members{$member} = $function->{symbol};
        $members{set_key_wipes} = 'true' if $role eq 'set_key' && !$function->{in_c};
    }
    push @lines, _code_for( $kernel, \%members ) if $kernel->{kind} eq 'block';
    $members{form} = q{&} . _identifier( $kernel->{form}, 'form' ) if $kernel->{form};
    if ( my $form = ( $kernel->{in_c} // {} )->{form} ) {
        push @lines, "extern const struct key_form $form;\n";
        $members{form} = "&$form";
    }
    return @lines, sprintf "static const struct %s %s = %s;\n", $kind->{struct},
        _identifier( $kernel->{name}, 'kernel' ), _initialiser(%members);
}

# generated_kernels. A fused mode's name sorts after its block kernel's, to which it points.
sub table_source ($all) {
    my @names = sort keys $all->{kernels}->%*;
    return join q{}, $BANNER,
        ( map {qq{#include "$_"\n}} uniq sort map { $_->{header} } values %KINDS ),
        ( map { ( "\n", _form( $all->{forms}{$_} ) ) } sort keys $all->{forms}->%* ),
        ( map { ( "\n", _entry( $all->{kernels}{$_} ) ) } @names ),
        "\nconst struct kernel_traits *const generated_kernels[] = {\n",
        ( map { '    &' . _identifier( $_, 'kernel' ) . ".traits,\n" } @names ), "    NULL,\n};\n";
}

# The prototypes of the functions that C calls by name.
sub helpers_header ($all) {
    my @helpers
        = grep { $_->{c_parameters} } map { values $_->{roles}->%* } values $all->{kernels}->%*;
    return join q{}, $BANNER, uniq sort map {"void $_->{symbol}($_->{c_parameters});\n"} @helpers;
}

1;
