# Everything below the OpenSSL interface. The kernel tests link this directly.
core_sources = files(
  'core/costs.c',
  'core/cpu.c',
  'core/ia32cap.c',
  'core/kernel.c',
  'core/lease.c',
  'core/multiplier.c',
  'core/planner.c',
  'core/secret.c',
  'primitives/block/aes.c',
  'primitives/block/aria.c',
  'primitives/block/blowfish.c',
  'primitives/block/blowfish_keys.c',
  'primitives/block/blowfish_pi.c',
  'primitives/block/camellia.c',
  'primitives/block/camellia_schedule.c',
  'primitives/block/des.c',
  'primitives/block/des_masks.c',
  'primitives/block/kasumi.c',
  'primitives/block/key.c',
  'primitives/block/misty1.c',
  'primitives/block/plan.c',
  'primitives/block/serpent.c',
  'primitives/block/sm4.c',
  'primitives/block/twofish.c',
  'primitives/hash/digest.c',
  'primitives/hash/sha1.c',
  'primitives/hash/sha2.c',
  'primitives/hash/whirlpool.c',
  'primitives/lone_references.c',
  'primitives/polyhash/ghash.c',
  'primitives/polyhash/poly1305.c',
  'primitives/polyhash/poly1305_portable.c',
  'primitives/stream/chacha20.c',
  'primitives/stream/chacha20_portable.c',
  'modes/counter.c',
  'modes/from_ecb.c',
  'modes/job.c',
  'modes/key_pair.c',
  'modes/run.c',
  'modes/aead/ccm.c',
  'modes/aead/chacha20_poly1305.c',
  'modes/aead/gcm.c',
  'modes/aead/gcm_generic.c',
  'modes/aead/gcm_siv.c',
  'modes/aead/ocb.c',
  'modes/aead/ocb_generic.c',
  'modes/aead/siv.c',
  'modes/classic/blocks.c',
  'modes/classic/ctr.c',
  'modes/classic/cts.c',
  'modes/classic/f8.c',
  'modes/classic/feedback.c',
  'modes/classic/xts.c',
  'modes/kdf/pbkdf2.c',
  'modes/mac/cbc_mac.c',
  'modes/mac/f9.c',
  'modes/mac/hmac.c',
  'modes/mac/poly1305_mac.c',
  'modes/wrap/key_wrap.c',
  'batch/algorithms.c',
  'batch/batch.c',
  'batch/cbc.c',
  'batch/digests.c',
  'batch/f8.c',
  'batch/f9.c',
  'batch/job.c',
  'batch/lane_families.c',
  'batch/pbkdf2.c',
  'batch/scheduler.c',
)

# The two parsers of outside input, which tests and fuzzers link without the rest.
parser_sources = files('openssl/host/parameters.c', 'openssl/host/settings.c')

host_sources = parser_sources + files(
  'openssl/aead/aead_params.c',
  'openssl/aead/ccm_mode.c',
  'openssl/aead/chacha20_poly1305_mode.c',
  'openssl/aead/context.c',
  'openssl/aead/gcm_mode.c',
  'openssl/aead/ocb_mode.c',
  'openssl/aead/siv_modes.c',
  'openssl/cipher/block_modes.c',
  'openssl/cipher/chacha20_mode.c',
  'openssl/cipher/classic.c',
  'openssl/cipher/classic_params.c',
  'openssl/cipher/cts_mode.c',
  'openssl/cipher/description.c',
  'openssl/cipher/f8_mode.c',
  'openssl/cipher/keyed.c',
  'openssl/cipher/stream_modes.c',
  'openssl/cipher/wrap_modes.c',
  'openssl/cipher/xts_mode.c',
  'openssl/digest/choice.c',
  'openssl/digest/context.c',
  'openssl/digest/saved_state.c',
  'openssl/digest/ssl3.c',
  'openssl/host/fetch_cache.c',
  'openssl/host/host.c',
  'openssl/host/passed_context.c',
  'openssl/host/peers.c',
  'openssl/host/random.c',
  'openssl/kdf/batch_mode.c',
  'openssl/kdf/pbkdf2_mode.c',
  'openssl/kdf/pbkdf2_params.c',
  'openssl/keys/listing.c',
  'openssl/keys/opaque_key.c',
  'openssl/keys/passing_on.c',
  'openssl/keys/properties.c',
  'openssl/keys/relays.c',
  'openssl/mac/f9_mode.c',
  'openssl/mac/hmac_mode.c',
  'openssl/mac/hmac_params.c',
  'openssl/mac/poly1305_mode.c',
  'openssl/registry/provider.c',
  'openssl/registry/registry.c',
  'openssl/registry/rivals.c',
  'openssl/report/context.c',
  'openssl/report/counted.c',
  'openssl/report/table.c',
  'openssl/report/tally.c',
  'openssl/tls/aead_records.c',
  'openssl/tls/cbc_records.c',
  'openssl/tls/gcm_nonces.c',
  'openssl/tls/hmac_records.c',
)

algorithm_list = custom_target('algorithms',
                               input: ['openssl/registry/algorithms.pl',
                                       'openssl/registry/algorithms.txt'],
                               output: ['algorithm_constants.h', 'algorithms.c', 'slots.c'],
                               command: [perl, '@INPUT@', '@OUTPUT@'])
host_sources += algorithm_list[2]

provider_args = ['-Wconversion', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla']
# Without the alignment, a packet's time moves by up to 9% with where its functions happen to lie.
provider_args += cc.get_supported_arguments('-fcf-protection=full', '-fstack-protector-strong',
                                            '-fstack-clash-protection', '-fno-plt',
                                            '-falign-functions=64')
# Whatever -march the builder gives, only a kernel may bring 512-bit code.
provider_args += cc.get_supported_arguments('-mprefer-vector-width=256')

module_link_args = ['-Wl,-z,relro,-z,now,-z,noexecstack', '-Wl,--gc-sections']
# A report's signal handler is in the module, and unmapping it would only slow every program's exit.
module_link_args += '-Wl,-z,nodelete'
if get_option('b_sanitize') == 'none'
  module_link_args += '-Wl,-z,defs'
  # We need no start-up code, and the C library's may lack the marks for CET, which loses them all.
  if with_asm and not get_option('b_coverage')
    module_link_args += '-nostartfiles'
  endif
endif

# Clang 14's own assembler refuses GFNI's broadcast operands, or gives them the wrong address.
assembler_args = with_asm and cc.get_id() == 'clang' ? ['-fno-integrated-as'] : []

provider_includes = include_directories('.', '../include')
core_library = static_library('core', core_sources, kernel_sources, profiles,
                              algorithm_list[0], algorithm_list[1],
                              include_directories: provider_includes,
                              c_args: provider_args + assembler_args,
                              gnu_symbol_visibility: 'hidden',
                              pic: true)
core = declare_dependency(include_directories: provider_includes, link_with: core_library,
                          sources: algorithm_list[0])
