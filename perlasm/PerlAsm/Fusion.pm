# Merges chains of gates with at most three inputs into vpternlog.
package PerlAsm::Fusion;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';
use List::Util qw(any uniq);

use PerlAsm::Recorder qw(is_value is_memory list_uses);

our @EXPORT_OK = qw(fuse_logic input_columns evaluate_table);

# The truth tables of vpternlog's three inputs.
sub input_columns () { return 0xf0, 0xcc, 0xaa }

# Applies a truth table to three columns of 8 bits.
sub evaluate_table ( $table, @columns ) {
    my ( $x, $y, $z ) = ( @columns, 0, 0 );
    my $result = 0;
    for my $row ( grep { $table >> $_ & 1 } 0 .. 7 ) {
        $result |= ( $row & 4 ? $x : ~$x ) & ( $row & 2 ? $y : ~$y ) & ( $row & 1 ? $z : ~$z );
    }
    return $result & 0xff;
}

sub _blocks_in ($node) {
    return map { $_->{body} // () } $node, ( $node->{arms} // [] )->@*;
}

sub _count_readers ( $nodes, $readers ) {
    for my $node ( $nodes->@* ) {
        for my $part ( $node, ( $node->{arms} // [] )->@* ) {
            $readers->[$_]++ for uniq map { ( $_ // [] )->@* } $part->@{qw(uses initial updated)};
        }
        _count_readers( $_, $readers ) for _blocks_in($node);
    }
    return;
}

sub _inputs ($gate) {
    return ( $gate->{gate_inputs} // [ grep {ref} $gate->{operands}->@* ] )->@*;
}

sub _count ( $readers, $change, @inputs ) {
    $readers->[$_] += $change for uniq map { is_value($_) ? $_->{id} : () } @inputs;
    return;
}

# Rewrites $outer to do the work of $inner as well, if their inputs allow.
sub _absorb ( $outer, $inner, $readers ) {
    my $link   = "$inner->{result}";
    my @before = _inputs($outer);
    my @inputs = uniq( ( grep { "$_" ne $link } @before ), _inputs($inner) );
    my @memory = grep { is_memory($_) } @inputs;
    return 0 if @inputs > 3 || @memory > 1 || @memory == @inputs;

    my @values = grep { is_value($_) } @inputs;
    my @order  = ( @values, ( $values[-1] ) x ( 3 - @inputs ), @memory );
    my %column;
    @column{@order} = input_columns();
    $column{$link}  = evaluate_table( $inner->{gate}, map { $column{"$_"} } _inputs($inner) );
    my $table = evaluate_table( $outer->{gate}, map { $column{"$_"} } @before );

    my $is_qword = any { ( $_->{splat} // 0 ) == 8 } @memory;
    $outer->@{qw(mnemonic operands gate gate_inputs tied fold commutes)}
        = ( $is_qword ? 'vpternlogq' : 'vpternlogd', [ @order, $table ], $table, undef, 1, 2, 0 );
    $outer->{where} //= $inner->{where};
    list_uses($outer);

    _count( $readers, -1, @before );
    _count( $readers, 1,  @inputs );
    _count( $readers, -1, _inputs($inner) ) if $readers->[ $inner->{result}{id} ] == 0;
    return 1;
}

# A gate is worth absorbing if nothing else reads it, or if it is a mere inversion.
sub _absorb_one ( $outer, $gates, $readers ) {
    for my $input ( grep { is_value($_) } _inputs($outer) ) {
        my $inner = $gates->{"$input"} or next;
        next     if $readers->[ $input->{id} ] > 1 && _inputs($inner) > 1;
        return 1 if _absorb( $outer, $inner, $readers );
    }
    return 0;
}

sub _fuse_block ( $nodes, $readers, $unfused ) {
    my ( %gates, @reading_memory );
    for my $node ( $nodes->@* ) {
        if ( $node->{kind} ) {
            %gates = ();
            _fuse_block( $_, $readers, $unfused ) for _blocks_in($node);
        }
        elsif ( $node->{writes} ) {
            delete @gates{ splice @reading_memory };    # a read must not move past a write
        }
        elsif ( defined $node->{gate} ) {
            1 while _absorb_one( $node, \%gates, $readers );
            next if $unfused->{ $node->{result}{id} };
            $gates{"$node->{result}"} = $node;
            push @reading_memory, "$node->{result}" if $node->{memory};
        }
    }
    return;
}

# Absorbed gates stay in place, for liveness to find dead.
sub fuse_logic ($function) {
    my @readers;
    _count_readers( $function->{nodes}, \@readers );
    $readers[$_]++ for $function->{results}->@*;
    _fuse_block( $function->{nodes}, \@readers, $function->{unfused} // {} );
    return;
}

1;
