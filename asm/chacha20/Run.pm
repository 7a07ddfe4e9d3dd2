# chacha20_fn and chacha20_hashing_fn. Of a list of shapes, the last is repeated until one of the
# others, which grow, can hold the rest. A shape is what chacha20::Blocks takes, and whether it has a
# `head_start`.
package chacha20::Run;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

use Offsets;
use PerlAsm;
use chacha20::Blocks qw(first_counter head_start);
use chacha20::Stitch;

our @EXPORT_OK = qw(shape_bytes crypt_stream crypt_short crypt_hashing);

my $BLOCK_BYTES    = 64;
my $POLY_KEY_BYTES = 32;

sub shape_bytes ( $shape, $width = width() ) {
    return 4 * $width * ( 4 * $shape->{batches} + $shape->{sets} );
}

sub _store_leading ( $place, $bytes, @vectors ) {
    return store( $place, $vectors[0], $bytes ) if $bytes <= width();
    store( $place->plus( $_ * width() ), $vectors[$_] ) for 0 .. $bytes / width() - 1;
    return;
}

# More than $least bytes are left. A block is XORed if it is whole, and kept if it is begun.
sub _write_block ( $run, $least, $number, @vectors ) {
    my ( $start, $end ) = map { $_ * $BLOCK_BYTES } $number, $number + 1;
    my $xor = sub {
        for my $i ( keys @vectors ) {
            my $offset = $start + $i * width();
            store( at( $run->{out}, $offset ), $vectors[$i] ^ at( $run->{in}, $offset ) );
        }
    };
    my $keep = sub {
        _store_leading( at( $run->{stream}, offset_of( 'chacha20', 'keystream' ) ),
            $BLOCK_BYTES, @vectors );
    };
    my $keep_if_begun = sub { branch( $run->{size} > $start, [], $keep ) };

    return $xor->() if $start < $least;
    return rarely( $run->{size} < $end, [], $start == $least ? $keep : $keep_if_begun, $xor );
}

sub _write_first_block ( $run, $least, @vectors ) {
    return branch(
        $run->{poly_key} == 0,
        [],
        sub { _write_block( $run, $least, 0, @vectors ) },
        sub { _store_leading( at( $run->{poly_key} ), $POLY_KEY_BYTES, @vectors ) }
    );
}

sub _pass ( $run, $shape, $least, %more ) {
    my %pass   = ( $run->%{qw(stream counter)}, $shape->%{qw(batches sets lag)}, %more );
    my $blocks = chacha20::Blocks->new(%pass);
    my $stitch = $run->{stitch};

    $blocks->run_rounds( sub (@loop) { $stitch ? $stitch->repeat_hashing(@loop) : repeat(@loop) } );
    return $blocks->each_block(
        sub ( $number, @vectors ) {
            return _write_first_block( $run, $least, @vectors ) if $number == 0 && $run->{poly_key};
            return _write_block( $run, $least, $number, @vectors );
        }
    );
}

sub _last_pass ( $run, $least, $shape, @larger ) {
    my $pass = sub { _pass( $run, $shape, $least ) };
    return $pass->() if !@larger;
    return branch(
        $run->{size} <= shape_bytes($shape),
        [ $run->{stitch} ? $run->{stitch}->carried : () ],
        $pass, sub { _last_pass( $run, shape_bytes($shape), @larger ) }
    );
}

sub _repeated_passes ( $run, $shape, $least, $carried ) {
    my $bytes = shape_bytes($shape);
    my %start = $shape->{head_start} ? ( head_start => head_start( $run->{stream} ) ) : ();
    return do_while(
        $carried,
        sub {
            _pass( $run, $shape, $least, %start );
            $run->{$_} += $bytes for qw(out in);
            $run->{size} = select_if( $run->{size} > $bytes, $run->{size} - $bytes, 0 );
            $run->{counter}
                = paddd( $run->{counter}, constant( pack 'V4', $bytes / $BLOCK_BYTES, 0, 0, 0 ) );
            $run->{poly_key} &&= scalar_constant(0);
            return $run->{size} > $least;
        }
    );
}

sub _run ( $run, @shapes ) {
    my $repeated = pop @shapes;
    my $least    = shape_bytes( $shapes[-1] );
    my @hashing  = $run->{stitch} ? $run->{stitch}->carried : ();
    my @carried  = ( ( map { \$run->{$_} } grep { $run->{$_} } qw(out in size counter poly_key) ),
        @hashing );

    branch( $run->{size} > $least,
        \@carried, sub { _repeated_passes( $run, $repeated, $least, \@carried ) } );
    return branch( $run->{size} != 0, \@hashing, sub { _last_pass( $run, 0, @shapes ) } );
}

sub _new_run ( $stream, $out, $in, $size ) {
    return {
        stream  => $stream,
        out     => $out,
        in      => $in,
        size    => $size,
        counter => first_counter($stream)
    };
}

# The block for Poly1305's key counts as text that lies before the buffers, where nothing is touched.
sub _with_poly_key ( $stream, $out, $in, $size, $poly_key ) {
    my $before = select_if( $poly_key != 0, $BLOCK_BYTES, 0 );
    return {
        _new_run( $stream, $out - $before, $in - $before, $size + $before )->%*,
        poly_key => $poly_key
    };
}

sub crypt_stream ( $shapes, @arguments ) { return _run( _with_poly_key(@arguments), $shapes->@* ) }

# For a single pass.
sub crypt_short ( $shapes, @arguments ) {
    return _last_pass( _with_poly_key(@arguments), 0, $shapes->@* );
}

sub crypt_hashing ( $shapes, @arguments ) {
    my $run = _new_run( splice @arguments, 0, 4 );
    $run->{stitch} = chacha20::Stitch->new( @arguments, shape_bytes( $shapes->[-1] ) );
    _run( $run, $shapes->@* );
    return $run->{stitch}->finish;
}

1;
