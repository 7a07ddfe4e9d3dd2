package Bench::Page;

# Markdown whose figures sit between <!-- figures: NAME --> and <!-- end -->. The rest is prose.

use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use List::Util qw(all);

our @EXPORT_OK = qw(places_in fill_place markdown_table);

sub places_in ($page) {
    return $page =~ /^<!-- figures: (\S+) -->$/mg;
}

sub fill_place ( $page, $name, $text ) {
    my $start = "<!-- figures: $name -->\n";
    $page =~ s/^\Q$start\E (?:(?!<!--).*\n)* (?=<!--[ ]end[ ]-->$)/$start\n$text\n/mx
        or die "the page has no place for $name, or that has no end\n";
    return $page;
}

# Leaves out empty columns, and aligns columns of numbers to the right.
sub markdown_table ( $titles, @rows ) {
    my ( @columns, @rule );
    for my $column ( keys @$titles ) {
        my @cells = grep {length} map { $_->[$column] } @rows or next;
        push @columns, $column;
        $rule[$column] = ( all {/^[*]*\d[^a-z]*\z/} @cells ) ? '--:' : '---';
    }
    return join q{}, map {
        '| ' . join( ' | ', map { $_ // q{} } @$_[@columns] ) . " |\n"
    } $titles, \@rule, @rows;
}

1;
