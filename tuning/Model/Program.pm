# Disassembles the code that traces ran through.
package Model::Program;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter   qw(import);
use File::Temp ();

use Bench::Files qw(output_of);

our @EXPORT_OK = qw(calls_of disassemble text_at added_sites);

my $LONGEST_INSTRUCTION = 15;

sub calls_of (@traces) {
    return map { ( $_->{call}->@*, $_->{preparation}->@* ) } @traces;
}

# The runs, joined where they overlap. What lies between may be data.
sub pieces_of (@calls) {
    my ( %end, @pieces );
    for my $run ( map { $_->{runs}->@* } @calls ) {
        $end{ $run->[0] } = $run->[1] if $run->[1] > ( $end{ $run->[0] } // 0 );
    }
    for my $first ( sort { $a <=> $b } keys %end ) {
        push @pieces, { first => $first, last => $first } if !@pieces || $first > $pieces[-1]{last};
        $pieces[-1]{last} = $end{$first}                  if $end{$first} > $pieces[-1]{last};
    }
    return @pieces;
}

# Copies them into one file, with no-ops between, by which the disassembler finds its feet again.
sub gather ( $path, @pieces ) {
    my ( $copy, $code ) = ( File::Temp->new, q{} );

    open my $file, '<:raw', $path or die "cannot read $path: $!\n";
    my $image = do { local $/ = undef; <$file> };
    close $file or die "cannot read $path: $!\n";
    for my $piece (@pieces) {
        $piece->{shift} = $piece->{first} - length $code;
        $code .= substr $image, $piece->{first},
            $piece->{last} - $piece->{first} + $LONGEST_INSTRUCTION;
        $code .= "\x90" x $LONGEST_INSTRUCTION;
    }
    print {$copy} $code;
    close $copy or die "cannot write $copy: $!\n";
    return $copy;
}

# Returns the `texts` of the different instructions, and `sites`: for each place in the code, the
# number of its text and then its length. Each call gains `site_runs`, its runs as first and last sites.
sub disassemble ( $path, @traces ) {
    my @calls   = calls_of(@traces);
    my @pieces  = pieces_of(@calls);
    my $listing = output_of( qw(objdump -D -z -b binary -m i386:x86-64 -M intel --no-show-raw-insn),
        gather( $path, @pieces ) );
    my %site_at = map { $_ => undef } map {@$_} map { $_->{runs}->@* } @calls;
    my ( @texts, %number_of, @sites, $previous );

    while ( $listing =~ /^ *([[:xdigit:]]+):\t([^#\n]*)/mg ) {
        my ( $place, $text ) = ( hex $1, $2 );
        push @sites, $place - $previous if defined $previous;
        undef $previous;
        shift @pieces while @pieces && $place + $pieces[0]{shift} > $pieces[0]{last};
        last if !@pieces;

        my $offset = $place + $pieces[0]{shift};
        next                           if $offset < $pieces[0]{first};
        $site_at{$offset} = @sites / 2 if exists $site_at{$offset};
        $text =~ s/rip[+]\w+/rip/;
        push @sites, $number_of{$text} //= push( @texts, $text =~ s/ +\z//r ) - 1;
        $previous = $place;
    }
    for my $call (@calls) {
        $call->{site_runs} = [
            map { $site_at{$_} // die "a trace stopped within an instruction, at $_\n" }
            map {@$_} $call->{runs}->@*
        ];
    }
    return { texts => \@texts, sites => \@sites };
}

sub text_at ( $program, $site ) {
    return $program->{texts}[ $program->{sites}[ 2 * $site ] ];
}

sub sites_of ($call) {
    my $ends = $call->{site_runs};
    return map { $ends->[ 2 * $_ ] .. $ends->[ 2 * $_ + 1 ] } 0 .. @$ends / 2 - 1;
}

# How many more times the longer call executes each site.
sub added_sites ( $shorter, $longer ) {
    my %added;
    $added{$_}++ for sites_of($longer);
    $added{$_}-- for sites_of($shorter);
    return \%added;
}

1;
