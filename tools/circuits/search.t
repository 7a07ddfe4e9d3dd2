use v5.32;
use warnings;
use experimental 'signatures';

use FindBin    qw($RealBin);
use IPC::Open3 qw(open3);
use Test::More;

my $programs = shift // die "usage: search.t FOLDER_OF_THE_SEARCH_PROGRAMS\n";

# What search.pl prints, messages included, and its exit status.
sub search (@arguments) {
    my $pid = open3(
        undef,                my $output,   undef,     $^X,
        "$RealBin/search.pl", '--programs', $programs, '--print',
        @arguments
    );
    my $text = do { local $/ = undef; <$output> };
    waitpid $pid, 0;
    return $text, $?;
}

sub contents ($path) {
    open my $file, '<', $path or BAIL_OUT("cannot read $path: $!");
    my $text = do { local $/ = undef; <$file> };
    close $file or BAIL_OUT("cannot read $path: $!");
    return $text;
}

subtest 'the command in a header makes that file again' => sub {
    for my $form (qw(binary ternary)) {
        my $file = contents("$RealBin/../../asm/serpent/circuits/s0-$form.circuit");
        my ($command) = $file =~ /search[.]pl (.*)/;
        is( ( search( split q{ }, $command ) )[0], $file, $command );
    }
};

# search.pl fails unless its result is right on every input. The bounds are loose.
subtest 'each stage finds a small circuit' => sub {
    my %most_gates = (
        'des s4 binary anneal:1,40,8,200'              => 45,
        'des s4 ternary anneal:1,24,8,100'             => 28,
        'kasumi s7 ternary walk:1,1,5,100'             => 70,
        'misty1 s9 binary walk:1,1,5,100'              => 120,
        'aes inverse binary tower:1,5 walk:1,1,5,100'  => 130,
        'camellia s1 ternary tower:1,5 walk:1,1,5,100' => 90,
        'des s1 ternary resume tidy:1,8,10'            => 30,
    );
    for my $command ( sort keys %most_gates ) {
        my ( $text, $status ) = search( split q{ }, $command );
        is $status, 0, "$command succeeds" or diag $text;
        cmp_ok scalar( () = $text =~ / = /g ), '<=', $most_gates{$command}, 'its size';
    }
};

subtest 'bad arguments are refused' => sub {
    my %messages = (
        'des s1 binary'                   => 'usage:',
        'des s1 binary resume'            => 'usage:',
        'des s1 binary walk:1,1'          => 'usage:',
        'des s1 binary stroll:1,1,1'      => 'usage:',
        'idea s1 binary walk:1,1,5,1'     => 'there is no asm/idea/SBoxes.pm',
        'des s9 binary walk:1,1,5,1'      => q{no S-box 's9'},
        'des s1 unary walk:1,1,5,1'       => q{no form 'unary'},
        'des s1 binary walk:1,0,5,1'      => 'the population must be a number from 1 to 256',
        'des s1 binary anneal:1,99,1,1'   => 'the gate count to aim for must be',
        'des s1 binary anneal:1,40,1,1'   => 'no exact circuit found',
        'des s1 binary tidy:1,1,1'        => 'tidy needs a stage before it',
        'des s1 binary tower:1,1'         => 'des s1 is not a reciprocal',
        'kasumi s7 binary anneal:1,9,1,1' => 'anneal needs six inputs',
        'aes forward binary tower:1,0'    => 'tower needs at least one try',
        'aes forward binary walk:1,1,5,1' => 'the S-box needs a starting circuit',
    );
    for my $command ( sort keys %messages ) {
        my ( $text, $status ) = search( split q{ }, $command );
        isnt $status,                                      0,                   "$command fails";
        is substr( $text, 0, length $messages{$command} ), $messages{$command}, 'its message';
    }
};

done_testing;
