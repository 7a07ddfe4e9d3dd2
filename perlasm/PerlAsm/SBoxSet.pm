package PerlAsm::SBoxSet;

# A cipher's S-boxes by name: their tables, and the circuits in the folder beside their module.

use v5.32;
use warnings;
use experimental 'signatures';

use Carp           qw(croak);
use File::Basename qw(dirname);
use PerlAsm::Circuit;

sub new ( $class, $module_path, %tables ) {
    return bless { folder => dirname($module_path) . '/circuits', tables => \%tables }, $class;
}

sub inverse ($table) {
    my @inverse;
    @inverse[@$table] = keys @$table;
    return \@inverse;
}

sub names ($self) {
    my @names = sort keys $self->{tables}->%*;
    return @names;
}

sub table ( $self, $name ) {
    my $table = $self->{tables}{$name}
        or croak "no S-box '$name'; the choices are " . join ', ', $self->names;
    return @$table;
}

sub path ( $self, $name, $form ) {
    croak "no form '$form'; the choices are binary, ternary" if $form !~ /\A(?:binary|ternary)\z/x;
    return "$self->{folder}/$name-$form.circuit";
}

# The circuit, checked against the table.
sub circuit ( $self, $name, $form ) {
    return $self->{circuits}{$name}{$form}
        //= PerlAsm::Circuit->load( $self->path( $name, $form ), [ $self->table($name) ] );
}

1;
