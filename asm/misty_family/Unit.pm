# MISTY1 and KASUMI work on 16-bit words. A unit is one way to hold those words and to compute FI
# on them; a cipher's rounds are written once, for any unit. A subclass supplies:
#   fi($word, $index, $addend)   FI under word $index of K', XOR $addend
#   rotate($word)                left by one bit
# and methods that put the modes around it. A cipher is the hash that its Rounds.pm returns.
package misty_family::Unit;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use modes::Directions qw(shared_block_crypt);

our @EXPORT_OK = qw(merged_tables schedule_word);

my %LIST_AT = (
    ( map { $_ => offset_of( 'misty_schedule',  $_ ) } qw(key derived nine seven) ),
    ( map { $_ => offset_of( 'kasumi_schedule', $_ ) } qw(by1 by5 by8 by13) ),
);

sub schedule_word ( $keys, $list, $index ) {
    return at( $keys, $LIST_AT{$list} + 4 * ( $index % 8 ) )->splat(4);
}

# FI is two stages with the key added between them. Matsui and Nakajima merge the XORs into the
# S-boxes, so that a stage is $by_nine->[nine bits] ^ $by_seven->[seven bits], and has the seven new
# bits above the nine. The first stage reads the nine from the top of its word. MISTY1's second
# stage leaves the seven as they are.
sub merged_tables ( $cipher, $stage ) {
    my ( $s7, $s9 ) = map { [ $cipher->{sboxes}->table($_) ] } qw(s7 s9);
    return ( $s9, [ map { $_ << 9 | $_ } keys @$s7 ] ) if $stage == 1 && !$cipher->{has_second_s7};
    return (
        [ map { ( $_ & 0x7f ) << 9 | $_ } @$s9 ],
        [ map { ( $s7->[$_] ^ $_ ) << 9 | $_ } keys @$s7 ]
    );
}

sub new ( $class, $cipher, $keys ) {
    return bless { cipher => $cipher, keys => $keys }, $class;
}

sub key ( $self, $index, $rotation = 0 ) {
    return schedule_word( $self->{keys}, $rotation ? "by$rotation" : 'key', $index );
}

sub derived_key ( $self, $index ) { return schedule_word( $self->{keys}, 'derived', $index ) }

# A round's KO as operands, and its KI as indices. The fourth KO is MISTY1's alone.
sub fo_keys ( $self, $round ) {
    return (
        [ map { $self->key( $round + $_->{word}, $_->{rotation} ) } $self->{cipher}{ko}->@* ],
        [ map { $round + $_ } $self->{cipher}{ki}->@* ],
    );
}

# A half is a list of its left and its right word. Returns FO($source), XOR $target if there is one.
sub fo ( $self, $round, $source, $target = [] ) {
    my ( $ko,    $ki )    = $self->fo_keys($round);
    my ( $older, $newer ) = @$source;
    ( $older, $newer ) = ( $newer, $self->fi( $older ^ $ko->[$_], $ki->[$_], $newer ) ) for 0 .. 2;
    return [
        xor_all( $older, $target->[0] // (), $ko->[3] // () ),
        xor_all( $newer, $target->[1] // () )
    ];
}

# A block is a list of four words, the most significant first.
sub crypt_blocks ( $self, $direction, @blocks ) {
    my @halves = map { [ [ $_->@[ 0, 1 ] ], [ $_->@[ 2, 3 ] ] ] } @blocks;
    interleave_each( $_, @halves ) for $self->{cipher}{steps}->( $self, $direction );
    return map { [ $_->[0]->@*, $_->[1]->@* ] } @halves;
}

# These two return a crypt for modes::Directions.
sub inline_rounds ( $class, $cipher ) {
    return sub ( $direction, $keys, @blocks ) {
        $class->new( $cipher, $keys )->crypt_blocks( $direction, @blocks );
    };
}

sub shared_rounds ( $class, $cipher ) {
    return shared_block_crypt( $cipher->{name}, $class->inline_rounds($cipher) );
}

1;
