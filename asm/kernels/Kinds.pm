# The kinds of kernel, as C has them. Each is a `struct` that starts with its struct kernel_traits,
# and has a KERNEL_ enumerator in provider/core/kernel.h. A role is a function's type and member.
package kernels::Kinds;
use v5.32;
use warnings;
use experimental 'signatures';

use Exporter 'import';

our @EXPORT_OK = qw(%KINDS %ARGUMENTS_BEFORE_WORKSPACE);

# The types of function that may have one.
our %ARGUMENTS_BEFORE_WORKSPACE = ( kernel_fn => 5, rows_fn => 4, slice_keys_fn => 3 );

my @OPERATIONS = qw(
    ecb_encrypt ecb_decrypt cbc_encrypt cbc_decrypt cfb_encrypt cfb_decrypt cfb8_encrypt
    ofb ctr xts_encrypt xts_decrypt
);
my @DIRECTIONS = qw(encrypt decrypt);

our %KINDS = (
    block => {
        struct => 'kernel',
        header => 'primitives/block/cipher.h',
        roles  => {
            set_key      => [ set_key_fn  => 'set_key' ],
            ctr_caching  => [ kernel_fn   => 'caching_ctr' ],
            ctr_fragment => [ fragment_fn => 'ctr_fragment' ],
            (
                map { ( "cfb_${_}_fragment" => [ fragment_fn => "cfb_fragment[\U$_]" ] ) }
                    @DIRECTIONS
            ),
            ( map { ( $_ => [ kernel_fn => "code_for(OP_\U$_)" ] ) } @OPERATIONS ),
        },
    },
    gcm => {
        struct => 'gcm_kernel',
        header => 'modes/aead/gcm.h',
        roles  => {
            tag           => [ gcm_tag_fn => 'make_tag' ],
            hash_fragment => [ gcm_fn     => 'hash_fragment' ],
            ( map { ( "${_}_fragment" => [ gcm_fn => "crypt_fragment[\U$_]" ] ) } @DIRECTIONS ),
            ( map { ( $_              => [ gcm_fn => "crypt[\U$_]" ] ) } @DIRECTIONS ),
            ( map { ( "${_}_caching"  => [ gcm_fn => "crypt_caching[\U$_]" ] ) } @DIRECTIONS ),
        },
    },
    gcm_siv => {
        struct => 'gcm_siv_kernel',
        header => 'modes/aead/gcm_siv.h',
        roles  => { map { ( $_ => [ gcm_siv_fn => "crypt[\U$_]" ] ) } @DIRECTIONS },
    },
    ocb => {
        struct => 'ocb_kernel',
        header => 'modes/aead/ocb.h',
        roles  => { map { ( $_ => [ ocb_fn => "run[OCB_\U$_]" ] ) } @DIRECTIONS, 'hash' },
    },
    ccm => {
        struct => 'ccm_kernel',
        header => 'modes/aead/ccm.h',
        roles  => { map { ( $_ => [ ccm_fn => "crypt[\U$_]" ] ) } @DIRECTIONS },
    },
    xts => {
        struct => 'xts_kernel',
        header => 'modes/classic/xts.h',
        roles  => { map { ( $_ => [ xts_fn => "crypt[\U$_]" ] ) } @DIRECTIONS },
    },
    ghash => {
        struct => 'ghash_kernel',
        header => 'primitives/polyhash/ghash.h',
        roles  => {
            extend => [ ghash_extend_fn => 'extend' ],
            map { ( $_ => [ ghash_fn => $_ ] ) } qw(absorb absorb_polyval)
        },
    },
    hash => {
        struct => 'digest_kernel',
        header => 'primitives/hash/digest.h',
        roles  => {
            compress       => [ compress_fn => 'compress' ],
            compress_short => [ compress_fn => 'compress_short' ],
            finish         => [ finish_fn   => 'finish' ],
            iterate        => [ iterate_fn  => 'iterate' ],
        },
    },
    chacha20 => {
        struct => 'chacha20_kernel',
        header => 'primitives/stream/chacha20.h',
        roles  => {
            crypt         => [ chacha20_fn         => 'crypt' ],
            crypt_short   => [ chacha20_fn         => 'crypt_short' ],
            crypt_hashing => [ chacha20_hashing_fn => 'crypt_hashing' ],
        },
    },
    poly1305 => {
        struct => 'poly1305_kernel',
        header => 'primitives/polyhash/poly1305.h',
        roles  => {
            absorb          => [ poly1305_fn        => 'absorb' ],
            absorb_in_lanes => [ poly1305_lanes_fn  => 'absorb_in_lanes' ],
            finish          => [ poly1305_finish_fn => 'finish' ],
        },
    },
    lanes => {
        struct => 'lane_kernel',
        header => 'batch/lane_kernel.h',
        roles  => {
            slice_keys => [ slice_keys_fn => 'slice_keys' ],
            run_rows   => [ rows_fn       => 'run_rows' ],
            run_chains => [ chains_fn     => 'run_chains' ],
            iterate    => [ iterations_fn => 'iterate' ],
        },
    },
);

1;
