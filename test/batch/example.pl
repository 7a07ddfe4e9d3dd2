# Prints the C program of a Markdown page.
use v5.32;
use warnings;
use experimental 'signatures';

my $page = do { local $/ = undef; <<>> };
my ($program) = $page =~ /^```c\n(.*?)^```$/xms or die "the page has no C program\n";
print $program or die "cannot print: $!\n";
