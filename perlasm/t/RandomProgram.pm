# Random programs over a pool of vectors and one of scalars, which can be both generated as a
# kernel and worked out in Perl. A step is [operation, target, operands...] or a nested block.
package RandomProgram;
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(uniq);

use PerlAsm;

my $WORD = 0xffffffff;

sub _lanes ( $operation, @vectors ) {
    my ( $one, $other ) = map { [ unpack 'V*', $_ ] } @vectors;
    return pack 'V*',
        map { $operation->( $one->[$_], $other && $other->[$_] ) & $WORD } keys $one->@*;
}

sub _rotated ( $word, $count ) { return ( $word << $count | $word >> 32 - $count ) & $WORD }

sub _masked_sum ( $x, $y, $z ) {
    return paddd( $x, $y, { mask => vpcmpud( $y, $z, 1 ), merge => $z } ) if has('avx512');
    my $bias    = constant( pack 'V', 1 << 31 );
    my $is_less = pcmpgtd( $z ^ $bias, $y ^ $bias );
    return paddd( $x, $y ) & $is_less | $z & ~$is_less;
}

sub _masked_sum_model ( $x, $y, $z ) {
    my $is_less = _lanes( sub ( $p, $q ) { $p < $q ? $WORD : 0 }, $y, $z );
    return _lanes( sub ( $p, $q ) { $p + $q }, $x, $y ) &. $is_less |. $z &. ~. $is_less;
}

# Each operation: the pools of its result and operands, its code, and its model.
my %OPERATIONS = (
    vector_copy => [ 'vv',  sub ($x) {$x}, sub ($x) {$x} ],
    xor         => [ 'vvv', sub ( $x, $y ) { $x ^ $y },      sub ( $x, $y ) { $x ^. $y } ],
    xnor        => [ 'vvv', sub ( $x, $y ) { ~( $x ^ $y ) }, sub ( $x, $y ) { ~. ( $x ^. $y ) } ],
    and_not     => [
        'vvvv',
        sub ( $x, $y, $z ) { $x ^ ( ~$y & $z ) },
        sub ( $x, $y, $z ) { $x ^. ( ~. $y &. $z ) }
    ],
    majority => [
        'vvvv',
        sub ( $x, $y, $z ) { $x & $y | $z & ( $x | $y ) },
        sub ( $x, $y, $z ) { $x &. $y |. $z &. ( $x |. $y ) }
    ],
    masked_sum => [ 'vvvv', \&_masked_sum, \&_masked_sum_model ],
    psubd      => [
        'vvv',
        \&psubd,
        sub (@x) {
            _lanes( sub ( $p, $q ) { $p + ( 1 << 32 ) - $q }, @x );
        }
    ],
    plus_constant => [
        'vv',
        sub ($x) { paddd( constant( pack 'V', 0x9e3779b9 ), $x ) },
        sub ($x) {
            _lanes( sub ( $p, $ ) { $p + 0x9e3779b9 }, $x );
        }
    ],
    rotate_lanes => [
        'vv',
        sub ($x) { rotate_lanes_left( $x, 7 ) },
        sub ($x) {
            _lanes( sub ( $p, $ ) { _rotated( $p, 7 ) }, $x );
        }
    ],
    call => [
        'vvvs',
        sub (@x) {
            subroutine( 'mix', sub ( $x, $y, $n ) { paddd( $x ^ $y, broadcast( $n, 4 ) ) }, @x );
        },
        sub ( $x, $y, $n ) {
            _lanes( sub ( $p, $ ) { $p + $n }, $x ^. $y );
        }
    ],
    extract     => [ 'sv', sub ($x) { extract_element( $x, 0, 4 ) }, sub ($x) { unpack 'V', $x } ],
    scalar_copy => [ 'ss', sub ($x) {$x},                            sub ($x) {$x} ],
    add         => [
        'sss',
        sub ( $x, $y ) { $x + $y + 0xfedcba98 },
        sub ( $x, $y ) { $x + $y + 0xfedcba98 & $WORD }
    ],
    scalar_logic => [
        'ssss',
        sub ( $x, $y, $z ) { $x ^ ( ~$y & $z ) },
        sub ( $x, $y, $z ) { $x ^ ( ~$y & $z ) }
    ],
    high_byte => [
        'sss',
        sub ( $x, $y ) { $y - high_byte($x) },
        sub ( $x, $y ) { $y + ( 1 << 32 ) - ( $x >> 8 & 0xff ) & $WORD }
    ],
    rotate => [ 'sss', \&rotate_left, sub ( $x, $y ) { _rotated( $x, $y & 31 ) } ],
    select => [
        'ssss',
        sub ( $x, $y, $z ) { select_if( $x < $y, $z, $x ) },
        sub ( $x, $y, $z ) { $x < $y ? $z : $x }
    ],
);

sub _random_steps ( $sizes, $depth ) {
    my @names = sort keys %OPERATIONS;
    my @steps;
    for ( 0 .. rand( $depth ? 12 : 40 ) ) {
        if ( $depth < 3 && rand() < 0.12 ) {
            my $kind   = (qw(repeat repeat branch rarely apart))[ rand 5 ];
            my @bodies = map { _random_steps( $sizes, $depth + 1 ) }
                0 .. ( $kind eq 'repeat' ? 0 : rand 2 );
            push @steps,
                { kind => $kind, bodies => \@bodies, on => [ map { int rand $sizes->{s} } 1, 2 ] };
            next;
        }
        my $name = $names[ rand @names ];
        push @steps,
            [ $name, map { [ $_, int rand $sizes->{$_} ] } split //xms, $OPERATIONS{$name}[0] ];
    }
    return \@steps;
}

sub new ( $package, $seed ) {
    srand $seed;
    my %sizes = ( v => 2 + int rand 48, s => 2 + int rand 20 );
    return bless { sizes => \%sizes, steps => _random_steps( \%sizes, 0 ) }, $package;
}

sub _targets (@steps) {
    return map {
        ref $_ eq 'ARRAY'
            ? $_->[1]
            : _targets( map { $_->@* } $_->{bodies}->@* )
    } @steps;
}

# $column picks the code or the model.
sub _walk ( $steps, $pools, $column, $nested ) {
    for my $step ( $steps->@* ) {
        if ( ref $step eq 'HASH' ) {
            my @bodies = map { _walker( $_, $pools, $column, $nested ) } $step->{bodies}->@*;
            $nested->( $step, @bodies );
            next;
        }
        my ( $name, $target, @operands ) = $step->@*;
        $pools->{ $target->[0] }[ $target->[1] ]
            = $OPERATIONS{$name}[$column]->( map { $pools->{ $_->[0] }[ $_->[1] ] } @operands );
    }
    return;
}

sub _walker (@arguments) {
    return sub { _walk(@arguments) };
}

sub generate ( $self, $out, $in ) {
    my %pools = (
        v => [ map { load( at( $in, 64 * $_ ) ) } 0 .. $self->{sizes}{v} - 1 ],
        s => [ map { load_scalar( at( $in, 3500 + 4 * $_ ), 4 ) } 0 .. $self->{sizes}{s} - 1 ],
    );
    my $nested = sub ( $step, @bodies ) {
        my @carried = uniq map { \$pools{ $_->[0] }[ $_->[1] ] } _targets($step);
        return repeat( 3, \@carried, @bodies ) if $step->{kind} eq 'repeat';
        my ( $x, $y ) = $pools{s}->@[ $step->{on}->@* ];
        my %branches = ( branch => \&branch, rarely => \&rarely, apart => \&apart );
        return $branches{ $step->{kind} }->( $x <= $y, \@carried, @bodies );
    };
    _walk( $self->{steps}, \%pools, 1, $nested );
    store( at( $out, width() * $_ ),                         $pools{v}[$_] ) for keys $pools{v}->@*;
    store( at( $out, width() * $self->{sizes}{v} + 4 * $_ ), $pools{s}[$_] ) for keys $pools{s}->@*;
    return;
}

sub expected ( $self, $input, $width ) {
    my %pools = (
        v => [ map { substr $input, 64 * $_, $width } 0 .. $self->{sizes}{v} - 1 ],
        s => [ unpack "x3500 V$self->{sizes}{s}", $input ],
    );
    my $nested = sub ( $step, @bodies ) {
        my ( $x, $y ) = $pools{s}->@[ $step->{on}->@* ];
        $_->() for $step->{kind} eq 'repeat' ? (@bodies) x 3 : $bodies[ $x <= $y ? 0 : 1 ] // ();
    };
    _walk( $self->{steps}, \%pools, 2, $nested );
    return pack 'a4096', join( q{}, $pools{v}->@* ) . pack 'V*', $pools{s}->@*;
}

1;
