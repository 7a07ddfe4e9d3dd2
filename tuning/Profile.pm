# Reads and rewrites the tables in this folder. docs/tuning.md has their format.
package Profile;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter       qw(import);
use File::Basename qw(basename);
use List::Util     qw(any first);

our @EXPORT_OK = qw(@WORKS check_name key_of new_profile read_profile read_profiles profile_for
    set_row delete_rows write_profile);

our @WORKS = qw(parallel serial gcm key);    # in the order of enum work

my @SOURCES = qw(measured derived modelled);
my $NAME    = qr/\A[a-z0-9-]{1,31}\z/;
my $CYCLES  = qr/\A\d{1,7}(?:[.]\d+)?\z/a;

sub check_name ($name) {
    die qq("$name" cannot name a profile: use up to 31 letters, digits and hyphens\n)
        if $name !~ $NAME;
    return $name;
}

sub lines_of ($path) {
    open my $file, '<:raw', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; <$file> };
    close $file or die "cannot read $path: $!\n";
    die "$path is not UTF-8 text; it may have been saved as UTF-16\n" if $text =~ /\0/;
    return split /\r\n?|\n/, $text =~ s/\A\xef\xbb\xbf//r;
}

sub parse_cpu (@words) {
    my ( $vendor, $family, $from, $to )
        = "@words" =~ /\A (\w{12}) [ ] (\d{1,3}) [ ] (\d{1,3}) (?: [ ]?-[ ]? (\d{1,3}) )? \z/ax;
    die "expected `cpu VENDOR FAMILY FIRST-LAST`, in decimal\n"
        if !defined $vendor || $from > ( $to //= $from );
    return { vendor => $vendor, family => 0 + $family, from => 0 + $from, to => 0 + $to };
}

sub parse_row (@words) {
    die 'expected 8 columns between tabs or spaces, and found ' . @words . "\n" if @words != 8;
    my ( $kernel, $work, $blocks, @cycles ) = @words[ 0 .. 5 ];
    my $source = $words[6];

    die qq("$kernel" is not a kernel's name\n)   if $kernel !~ $NAME;
    die qq("$work" is not one of: @WORKS\n)      if !any { $_ eq $work } @WORKS;
    die qq("$blocks" is not a count of blocks\n) if $blocks !~ /\A[1-9]\d{0,4}\z/a;
    die qq("$_" is not cycles, such as 12 or 3.5\n) for grep { $_ !~ $CYCLES } @cycles;
    die "a pass takes at least 0.01 cycles\n"   if $cycles[1] < 0.01;
    die qq("$source" is not one of: @SOURCES\n) if !any { $_ eq $source } @SOURCES;
    return {
        kernel => $kernel,
        work   => $work,
        blocks => $blocks,
        cycles => \@cycles,
        source => $source,
        cpu    => $words[7]
    };
}

sub key_of ($row) { return "$row->{kernel} $row->{work}" }

# A line is its `text` and, unless that is only a comment, a `cpu` or a `row`.
sub parse_line ($text) {
    my @words = lc( $text =~ s/[#].*//sr ) =~ /(\S+)/ag or return { text => $text };
    return { text => $text, cpu => parse_cpu( @words[ 1 .. $#words ] ) } if $words[0] eq 'cpu';
    return { text => $text, row => parse_row(@words) };
}

sub read_profile ($path) {
    my $name = check_name( lc basename($path) =~ s/[.]tsv\z//ir );
    my ( @lines, %rows );

    for my $text ( lines_of($path) ) {
        my $place = "$path:" . ( @lines + 1 );
        push @lines, eval { parse_line($text) } // die "$place: ", $@ =~ s/\n\z//r, "\n";
        my $row = $lines[-1]{row} or next;
        die "$place: $row->{kernel} has a row for $row->{work} already\n" if $rows{ key_of($row) };
        $rows{ key_of($row) } = $row;
    }
    die "$path has no costs\n" if !%rows;
    return {
        name  => $name,
        path  => $path,
        lines => \@lines,
        rows  => \%rows,
        cpus  => [ map { $_->{cpu} // () } @lines ]
    };
}

sub new_profile ( $folder, $name ) {
    my $titles = join "\t", '# kernel', qw(work blocks fixed per-pass preparation source cpu);
    return {
        name  => $name,
        path  => "$folder/$name.tsv",
        lines => [ { text => $titles } ],
        rows  => {},
        cpus  => []
    };
}

# The first of the profiles that claims any CPU in a range.
sub profile_for ( $range, @profiles ) {
    return first {
        any {
                   $_->{vendor} eq lc $range->{vendor}
                && $_->{family} == $range->{family}
                && $_->{from} <= $range->{to}
                && $_->{to} >= $range->{from}
        } $_->{cpus}->@*
    } @profiles;
}

# The generic one comes first.
sub read_profiles ($folder) {
    opendir my $listing, $folder or die "cannot read $folder: $!\n";
    my @names = sort grep {/\A[^.].*[.]tsv\z/i} readdir $listing;
    my ( %named, @profiles );

    for my $profile ( map { read_profile("$folder/$_") } @names ) {
        die "$profile->{path} has another profile's name\n" if $named{ $profile->{name} };
        for my $range ( $profile->{cpus}->@* ) {
            my $other = profile_for( $range, @profiles ) or next;
            die "$profile->{path} and $other->{path} claim the same CPU\n";
        }
        push @profiles, $named{ $profile->{name} } = $profile;
    }
    my $generic = $named{generic} // die "$folder has no generic.tsv\n";
    die "$generic->{path} is for every other CPU, and can claim none\n" if $generic->{cpus}->@*;
    return $generic, grep { $_ != $generic } @profiles;
}

# Takes the place of the row for that kernel and work, or goes before the first that sorts later.
sub set_row ( $profile, $text ) {
    my $line  = parse_line($text);
    my $key   = key_of( $line->{row} );
    my $lines = $profile->{lines};
    my $known = exists $profile->{rows}{$key};
    my $place = first {
        my $other = $lines->[$_]{row};
        $other && ( $known ? key_of($other) eq $key : key_of($other) gt $key )
    } keys @$lines;

    splice @$lines, $place // scalar @$lines, $known ? 1 : 0, $line;
    $profile->{rows}{$key} = $line->{row};
    return;
}

sub delete_rows ( $profile, @keys ) {
    my $rows = $profile->{rows};

    delete $rows->@{@keys};
    $profile->{lines}
        = [ grep { !$_->{row} || $rows->{ key_of( $_->{row} ) } } $profile->{lines}->@* ];
    return;
}

# All or nothing.
sub write_profile ($profile) {
    my $draft = "$profile->{path}.new";

    open my $file, '>:raw', $draft or die "cannot write $draft: $!\n";
    print {$file} map {"$_->{text}\n"} $profile->{lines}->@*;
    close $file or die "cannot write $draft: $!\n";
    rename $draft, $profile->{path} or die "cannot replace $profile->{path}: $!\n";
    return;
}

1;
