package PerlAsm::Circuit;

# A Boolean circuit kept as text. Inputs and outputs run from the least significant bit, and a name
# is defined once, before it is used.
#
#     inputs x0 x1 x2
#     t0 = andnot x0 x1               # ~x0 & x1; also xor, and, or, not
#     y0 = ternary 0x96 t0 x1 x2      # bit 4a + 2b + c of the table, as in vpternlog
#     outputs y0 ~t0                  # the S-box's second bit is the complement of t0

use v5.32;
use warnings;
use experimental 'signatures';

use Carp       qw(croak);
use List::Util qw(max uniq);

my %OPERAND_COUNT = ( xor => 2, and => 2, or => 2, andnot => 2, not => 1, ternary => 3 );

# Reads a circuit and checks it against an S-box's table, on every input.
sub load ( $class, $path, $table ) {
    open my $file, '<', $path or croak "cannot read $path: $!";
    my $text = do { local $/ = undef; <$file> };
    close $file or croak "cannot read $path: $!";

    # A generator's dependencies are the files in %INC.
    $INC{$path} = $path;    ## no critic (RequireLocalizedPunctuationVars)
    return $class->parse( $text, $path )->check($table);
}

sub parse ( $class, $text, $origin = 'circuit' ) {
    my $self   = bless { origin => $origin, gates => [], node_named => {} }, $class;
    my $number = 0;
    for my $line ( split /\n/x, $text ) {
        $number++;
        my @words     = split q{ }, $line =~ s/[#].*//rx or next;
        my $complaint = $self->_add_line(@words);
        croak "$origin line $number: $complaint" if $complaint;
    }
    croak "$origin: no outputs" if !$self->{outputs};
    return $self;
}

# Each of these returns what is wrong with its line, if anything.
sub _add_line ( $self, $first, @rest ) {
    return 'nothing may follow the outputs' if $self->{outputs};
    if ( !$self->{input_count} ) {
        return 'the inputs must come first' if $first ne 'inputs' || !@rest;
        $self->{input_count} = @rest;
        return $self->_define(@rest);
    }
    return $self->_add_outputs(@rest)           if $first eq 'outputs' && @rest;
    return 'expected NAME = OPERATION OPERANDS' if @rest < 2 || shift @rest ne q{=};
    return $self->_add_gate( $first, @rest );
}

sub _define ( $self, @names ) {
    my $node_named = $self->{node_named};
    for my $name (@names) {
        return "'$name' is not a name"    if $name !~ /\A\w+\z/x;
        return "'$name' is defined twice" if exists $node_named->{$name};
        my $node = keys %$node_named;
        $node_named->{$name} = $node;
    }
    return;
}

sub _first_undefined ( $self, @names ) {
    my ($name) = grep { !exists $self->{node_named}{$_} } @names;
    return defined $name ? "'$name' is not defined" : undef;
}

sub _add_gate ( $self, $name, $operation, @operands ) {
    my $count = $OPERAND_COUNT{$operation} or return "unknown operation '$operation'";
    my %gate  = ( operation => $operation );
    if ( $operation eq 'ternary' ) {
        my $table = shift @operands // q{};
        return 'ternary needs a table from 0x00 to 0xff' if $table !~ /\A0x[[:xdigit:]]{2}\z/x;
        $gate{table} = hex $table;
    }
    return "$operation takes $count operands" if @operands != $count;
    my $complaint = $self->_first_undefined(@operands);
    return $complaint if $complaint;
    push $self->{gates}->@*, { %gate, operands => [ $self->{node_named}->@{@operands} ] };
    return $self->_define($name);
}

sub _add_outputs ( $self, @words ) {
    my @names     = map {s/\A~//rx} @words;
    my $complaint = $self->_first_undefined(@names);
    return $complaint if $complaint;
    $self->{outputs}      = [ $self->{node_named}->@{@names} ];
    $self->{complemented} = 0;
    $self->{complemented} |= 1 << $_ for grep { $words[$_] ne $names[$_] } keys @words;
    return;
}

sub input_count  ($self) { return $self->{input_count} }
sub output_count ($self) { return scalar $self->{outputs}->@* }
sub size         ($self) { return scalar $self->{gates}->@* }
sub outputs      ($self) { return $self->{outputs}->@* }

# Each is { operation, operands, table }. Nodes are numbered: the inputs, then the gates.
sub gates ($self) { return $self->{gates}->@* }

# A bit for each output that apply_complemented leaves complemented.
sub complemented ($self) { return $self->{complemented} }

sub depth ($self) {
    my @depths = (0) x $self->input_count;
    push @depths, 1 + max @depths[ $_->{operands}->@* ] for $self->gates;
    return max @depths;
}

# The most values that are needed at once, with the gates in their written order.
sub live_values ($self) {
    my %live = map { $_ => 1 } $self->outputs;
    my $peak = keys %live;
    my $node = $self->input_count + $self->size;
    for my $gate ( reverse $self->gates ) {
        delete $live{ --$node };
        $live{$_} = 1 for $gate->{operands}->@*;
        $peak     = max $peak, scalar keys %live;
    }
    return $peak;
}

# The ternary instructions that XOR the S-box into other values. A last gate with two operands
# and no other reader shares the XOR's instruction.
sub size_with_xors ($self) {
    my %readers;
    $readers{$_}++ for $self->outputs, map { $_->{operands}->@* } $self->gates;
    my @last_gates = map { $self->{gates}[ $_ - $self->input_count ] }
        grep { $_ >= $self->input_count && $readers{$_} == 1 } $self->outputs;
    return $self->size + $self->output_count - grep { uniq( $_->{operands}->@* ) < 3 } @last_gates;
}

# The S-box's outputs XOR $self->complemented, for callers that fold that mask into a key.
sub apply_complemented ( $self, $operations, @values ) {
    croak "$self->{origin} takes $self->{input_count} inputs, not " . @values
        if @values != $self->input_count;
    for my $gate ( $self->gates ) {
        my $operation = $operations->{ $gate->{operation} }
            or croak "$self->{origin} needs the operation '$gate->{operation}'";
        push @values, scalar $operation->( $gate->{table} // (), @values[ $gate->{operands}->@* ] );
    }
    return @values[ $self->outputs ];
}

# The S-box's outputs, least significant bit first like its inputs. %$operations has a function
# for each of xor, and, or, andnot (~a & b), not, and ternary (table, a, b, c) that is needed.
sub apply ( $self, $operations, @inputs ) {
    my @outputs = $self->apply_complemented( $operations, @inputs );
    for my $bit ( grep { $self->complemented >> $_ & 1 } keys @outputs ) {
        my $not = $operations->{not} or croak "$self->{origin} needs the operation 'not'";
        $outputs[$bit] = $not->( $outputs[$bit] );
    }
    return @outputs;
}

my %ON_BIT_STRINGS = (
    xor     => sub ( $x, $y ) { $x ^. $y },
    and     => sub ( $x, $y ) { $x &. $y },
    or      => sub ( $x, $y ) { $x |. $y },
    andnot  => sub ( $x, $y ) { ~.$x &. $y },
    not     => sub ($x) { ~.$x },
    ternary => sub ( $table, $x, $y, $z ) {
        my $result = $x ^. $x;
        $result |.= ( $_ & 4 ? $x : ~.$x ) &. ( $_ & 2 ? $y : ~.$y ) &. ( $_ & 1 ? $z : ~.$z )
            for grep { $table >> $_ & 1 } 0 .. 7;
        return $result;
    },
);

# The S-box's value at every input.
sub table ($self) {
    my @table = (0) x 2**$self->input_count;
    my @inputs;
    for my $bit ( 0 .. $self->input_count - 1 ) {
        push @inputs, pack 'b*', join q{}, map { $_ >> $bit & 1 } keys @table;
    }
    my @outputs = $self->apply( \%ON_BIT_STRINGS, @inputs );
    for my $bit ( keys @outputs ) {
        $table[$_] |= vec( $outputs[$bit], $_, 1 ) << $bit for keys @table;
    }
    return @table;
}

sub check ( $self, $expected ) {
    my @table = $self->table;
    croak "$self->{origin} has " . @table . ' entries, not ' . @$expected if @table != @$expected;
    for my $input ( grep { $table[$_] != $expected->[$_] } keys @table ) {
        croak "$self->{origin} maps $input to $table[$input], not $expected->[$input]";
    }
    return $self;
}

1;
