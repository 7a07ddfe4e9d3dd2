# DES and Triple DES a block or two at a time, in constant time. The keys are a struct des_schedule.
#
# An output bit of an S-box is a truth table of 64 bits, so a shift by the box's input looks it up.
# The sign of the result then chooses whether to add the bits that P takes the output to.
use v5.32;
use warnings;
use experimental 'signatures';

use List::Util qw(sum0);

use PerlAsm;
use des::Expanded qw(box_table expanded_output load_halves join_halves crypt_expanded);
use des::Schedule qw(box_byte);
use kernels::Declare;
use modes::Directions qw(both_directions shared_block_crypt);
use modes::Words      qw(word_kernel);

# The entry for input 0 is the sign bit.
sub truth_table ( $box, $bit ) {
    return scalar reverse pack 'B*', join q{}, map { $_ >> $bit & 1 } box_table($box);
}

# In the fewest levels.
sub sum_of (@values) {
    push @values, shift(@values) ^ shift(@values) while @values > 1;
    return $values[0];
}

# AVX2 shifts each qword by its own count, so it takes one output of four boxes at once. Each qword
# has an expanded half, but a lane keeps up only the bytes of its own boxes. Changing lanes is slow,
# so the outputs that must go first. No other division leaves fewer of those: five vectors' worth.
my @LANE_BOXES = ( [ 2, 3, 4, 5 ], [ 6, 7, 0, 1 ] );

sub lane_bits ($lane) {
    return sum0 map { 0x3f << 8 * box_byte($_) } $LANE_BOXES[$lane]->@*;
}

# A box's outputs, as `box`, `bit`, `places` and whether it `crosses`. Those that do come first.
sub outputs_of ( $lane, $box ) {
    my @outputs
        = map { { box => $box, bit => $_, places => expanded_output( $box, 1 << $_ ) } } 0 .. 3;
    $_->{crosses} = $_->{places} & lane_bits( 1 - $lane ) ? 1 : 0 for @outputs;
    return [ sort { $b->{crosses} <=> $a->{crosses} } @outputs ];
}

sub crossings ($outputs) {
    return scalar grep { $_->{crosses} } $outputs->@*;
}

# Two groups of four boxes, with two from each lane.
sub box_groups () {
    my @groups;
    for my $lane ( 0, 1 ) {
        my @boxes = sort { crossings($b) <=> crossings($a) }
            map { outputs_of( $lane, $_ ) } $LANE_BOXES[$lane]->@*;
        push $groups[$_]->@*, splice @boxes, 0, 2 for 0, 1;
    }
    return @groups;
}
my @GROUPS = box_groups();

sub mix ( $target, $input ) {
    my ( @crossing, @staying );
    for my $group (@GROUPS) {
        my @order  = map { ( box_byte( $_->[0]{box} ), (0x80) x 7 ) } $group->@*;
        my $counts = pshufb( $input, byte_constant(@order) );
        for my $rank ( 0 .. 3 ) {
            my @outputs = map { $_->[$rank] } $group->@*;
            push @{ crossings( \@outputs ) ? \@crossing : \@staying }, [ $counts, @outputs ];
        }
    }
    my $zero = zero();
    my $term = sub ( $counts, @outputs ) {
        my $tables = constant( join q{}, map { truth_table( $_->@{qw(box bit)} ) } @outputs );
        pcmpgtq( $zero, vpsllvq( $tables, $counts ) )
            & constant( pack 'Q<*', map { $_->{places} } @outputs );
    };
    my $sum     = sum_of( map { $term->( $_->@* ) } @crossing );
    my $crossed = vperm2i128( $sum, $sum, 0x01 );
    $sum = $sum ^ sum_of( map { $term->( $_->@* ) } @staying ) ^ $crossed;
    return $target ^ $sum ^ pshufd( $sum, 0x4e );
}

sub crypt_blocks (@arguments) { return crypt_expanded( \&mix, @arguments ) }

sub load_block ($memory) {
    return map { broadcast( $_, 8 ) } load_halves($memory);
}

sub block_of (@halves) {
    my $own   = punpcklqdq(@halves) & constant( pack 'Q<*', map { lane_bits($_) } 0, 0, 1, 1 );
    my $whole = extract_lane( $own, 0 ) | extract_lane( $own, 1 );
    return join_halves( map { extract_element( $whole, $_, 8 ) } 0, 1 );
}

for my $target ( { name => 'des-shift-avx2' }, { name => 'des-shift-2way', ways => 2 } ) {
    word_kernel(
        $target->%*,
        primitive     => 'des_cipher',
        features      => ['avx2'],
        constant_time => 1,
        block_bytes   => 8,
        read_ahead    => 1,
        load          => \&load_block,
        store         => sub ( $to, @halves ) { store( $to, block_of(@halves) ) },
        store_xored   => sub ( $to, $other, @halves ) { store( $to, block_of(@halves) ^ $other ) },
        both_directions( shared_block_crypt( 'des_shift', \&crypt_blocks ) ),
    );
}
write_kernels();
