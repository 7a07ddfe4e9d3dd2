package Bench::Session;

# Runs the benchmark's reports with one set of options, and keeps their remarks and charts.

use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(any uniq);

use Bench::Files qw(run_report);

# Takes `build`, `seconds` for a row, and `peers`, the options that name them.
sub new ( $package, %settings ) {
    my $self = bless { %settings, remarks => [], charts => {} }, $package;
    $self->rows(qw(--seconds 0.001 --required aes-128-ctr));    # for its remarks
    return $self;
}

sub rows ( $self, @arguments ) {
    my $report
        = run_report( $self->{build}, '--seconds', $self->{seconds}, $self->{peers}->@*, @arguments );
    push $self->{remarks}->@*, $report->{remarks}->@*;
    return $report->{rows}->@*;
}

# The options for a report whose calls are long.
sub patient ($self) {
    return ( '--seconds', $self->{seconds} * 4 );
}

# What followed "TOPIC: " in the remarks so far.
sub remarks ( $self, $topic ) {
    return uniq map { /^\Q$topic\E: (.*)/ ? $1 : () } $self->{remarks}->@*;
}

sub host ($self) {
    return ( $self->remarks('peer') )[0];
}

sub features ($self) {
    return split /,/, ( $self->remarks('clock') )[0] =~ s/.*: //r;
}

sub has_feature ( $self, $feature ) {
    return any { $_ eq $feature } $self->features;
}

sub draw ( $self, $file, $svg ) {
    $self->{charts}{$file} = $svg;
    return;
}

sub charts ($self) {
    return $self->{charts};
}

1;
