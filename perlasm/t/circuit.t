use v5.32;
use warnings;
use experimental 'signatures';

use File::Temp qw(tempfile);
use FindBin    qw($Bin);
use lib "$Bin/..", "$Bin/../../asm";
use PerlAsm::Circuit;
use Test::More;

use aes::SBoxes;
use camellia::SBoxes;
use des::SBoxes;
use kasumi::SBoxes;
use misty1::SBoxes;
use serpent::SBoxes;

sub parse (@lines) { return PerlAsm::Circuit->parse( join "\n", @lines ) }

sub error_of ($code) {
    return eval { $code->(); 1 } ? 'no error' : $@;
}

sub starts_with ( $text, $start ) { return is substr( $text, 0, length $start ), $start, $start }

subtest 'each operation has its truth table' => sub {
    my %tables = (
        'xor a b'            => '01100110',
        'and a b'            => '00010001',
        'or a b'             => '01110111',
        'andnot a b'         => '00100010',
        'not a'              => '10101010',
        'ternary 0xf0 a b c' => '01010101',
        'ternary 0xaa a b c' => '00001111',
        'ternary 0xca a b c' => '00011011',
    );
    for my $gate ( sort keys %tables ) {
        is join( q{}, parse( 'inputs a b c', "y = $gate", 'outputs y' )->table ), $tables{$gate},
            $gate;
    }
};

my $sample = parse(
    '# A comment', 'inputs a b c', q{},
    't = andnot a b  # and another',
    'u = ternary 0x96 t b c',
    'v = or u a', 'outputs u ~v',
);

subtest 'counts' => sub {
    is $sample->size,           3, 'gates';
    is $sample->depth,          3, 'depth';
    is $sample->live_values,    4, 'a, b, c and t are live together';
    is $sample->size_with_xors, 4, 'v shares its XOR and u does not';
    is $sample->complemented,   2, 'the second output is complemented';
};

subtest 'apply calls the given operations' => sub {
    my %operations;
    for my $name (qw(andnot or not ternary)) {
        $operations{$name} = sub (@operands) {"$name(@operands)"};
    }
    my $u = 'ternary(150 andnot(A B) B C)';
    is_deeply [ $sample->apply( \%operations, qw(A B C) ) ], [ $u, "not(or($u A))" ],
        'true outputs';
    is_deeply [ $sample->apply_complemented( \%operations, qw(A B C) ) ], [ $u, "or($u A)" ],
        'complemented outputs';
    starts_with error_of( sub { $sample->apply( \%operations, qw(A B) ) } ),
        'circuit takes 3 inputs, not 2';
    for my $name (qw(not or)) {
        delete $operations{$name};
        starts_with error_of( sub { $sample->apply( \%operations, qw(A B C) ) } ),
            "circuit needs the operation '$name'";
    }
};

subtest 'bad text is refused' => sub {
    my @cases = (
        [ 'y = not a',                        ' line 1: the inputs must come first' ],
        [ 'inputs a a',                       q{ line 1: 'a' is defined twice} ],
        [ 'inputs ~a',                        q{ line 1: '~a' is not a name} ],
        [ 'inputs a;y not a',                 ' line 2: expected NAME = OPERATION' ],
        [ 'inputs a;y = nand a a',            q{ line 2: unknown operation 'nand'} ],
        [ 'inputs a;y = xor a',               ' line 2: xor takes 2 operands' ],
        [ 'inputs a;y = xor a y',             q{ line 2: 'y' is not defined} ],
        [ 'inputs a;y = ternary 0x100 a a a', ' line 2: ternary needs a table' ],
        [ 'inputs a;outputs ~y',              q{ line 2: 'y' is not defined} ],
        [ 'inputs a;outputs a;y = not a',     ' line 3: nothing may follow the outputs' ],
        [ 'inputs a;y = not a',               ': no outputs' ],
    );
    for my $case (@cases) {
        starts_with error_of( sub { parse( split /;/x, $case->[0] ) } ), "circuit$case->[1]";
    }
};

subtest 'load checks every input' => sub {
    my ( $file, $path ) = tempfile( UNLINK => 1 );
    print {$file} "inputs a b\ny = and a b\noutputs y\n";
    close $file or BAIL_OUT("cannot write $path: $!");
    my $load = sub (@table) { PerlAsm::Circuit->load( $path, \@table ) };
    is $load->( 0, 0, 0, 1 )->size, 1, 'the right table';
    ok $INC{$path}, 'the file is recorded as a dependency';
    starts_with error_of( sub { $load->( 1, 0, 0, 1 ) } ), "$path maps 0 to 0, not 1";
    starts_with error_of( sub { $load->( 0, 0, 0, 0 ) } ), "$path maps 3 to 1, not 0";
    starts_with error_of( sub { $load->( 0, 0 ) } ),       "$path has 4 entries, not 2";
    starts_with error_of( sub { PerlAsm::Circuit->load( "$path.absent", [] ) } ), 'cannot read';
};

subtest 'the tables give the examples in their standards' => sub {
    is( ( aes::SBoxes::sboxes()->table('forward') )[0x53], 0xed, 'FIPS 197' );
    is( ( aes::SBoxes::sboxes()->table('inverse') )[0xed], 0x53, 'FIPS 197, inverse' );
    is( ( camellia::SBoxes::sboxes()->table('s1') )[0x3d], 86,   'RFC 3713' );
    is( ( des::SBoxes::sboxes()->table('s1') )[0b011011],  5,    'FIPS 46-3' );
    is( ( kasumi::SBoxes::sboxes()->table('s7') )[38],     58,   'TS 35.202, S7' );
    is( ( kasumi::SBoxes::sboxes()->table('s9') )[138],    339,  'TS 35.202, S9' );
    is( ( misty1::SBoxes::sboxes()->table('s7') )[0x53],   0x57, 'RFC 2994' );
    starts_with error_of( sub { des::SBoxes::circuit( 's9', 'binary' ) } ), q{no S-box 's9'};
    starts_with error_of( sub { des::SBoxes::circuit( 's1', 'unary' ) } ),  q{no form 'unary'};
};

for my $cipher (qw(aes camellia des kasumi misty1 serpent)) {
    my $sboxes = "${cipher}::SBoxes"->can('sboxes')->();
    subtest "the circuits of $cipher" => sub {
        for my $name ( $sboxes->names ) {
            my %circuits = map { $_ => $sboxes->circuit( $name, $_ ) } qw(binary ternary);
            is_deeply [ $circuits{$_}->table ], [ $sboxes->table($name) ], "$name, $_"
                for sort keys %circuits;
            ok !( grep { $_->{operation} eq 'ternary' } $circuits{binary}->gates ),
                "$name needs no vpternlog in its binary form";
        }
    };
}

done_testing;
