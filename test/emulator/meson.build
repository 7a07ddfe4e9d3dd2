# Runs each entry of `emulated_tests` again, linked statically, on a CPU that has every feature.

bochs_display = '/usr/lib/x86_64-linux-gnu/bochs/plugins/libbx_term_gui.so'

obstacle = ''
if not with_asm
  obstacle = 'this build has no assembly'
elif get_option('b_sanitize') != 'none'
  obstacle = 'sanitizers cannot be linked statically'
elif not find_program('bochs', required: false).found() or not fs.exists(bochs_display)
  obstacle = 'the packages bochs and bochs-term are not installed'
elif not cc.links('int main(void) { return 0; }', args: '-static', name: 'static libc')
  obstacle = 'there is no static C library'
endif
if obstacle != ''
  test('emulator', skip, suite: 'emulator', args: 'the emulator: ' + obstacle)
  subdir_done()
endif

emulate = files('emulate')
# These take the longest, so they start first.
in_full = {'suite': ['long', 'emulator-in-full'], 'timeout': 1800, 'priority': 1,
           'env': ['EMULATE_SECONDS=1780']}
emulated = in_full + {'suite': 'emulator', 'env': in_full['env'] + thinly}
if_needed = executable('if_needed', 'if_needed.c', dependencies: [test_support, core])

claim_sha512 = declare_dependency(
  link_whole: static_library('claim_sha512', 'claim_sha512.c', dependencies: [test_support, core]),
  link_args: '-Wl,--wrap=cpu_read_report')

subject = executable('subject', 'subject.c',
                     dependencies: [test_support, core, claim_sha512],
                     link_args: '-static')
test('emulator', perl, args: [files('emulate.t'), subject], suite: 'emulator', timeout: 300)

foreach name, entry : emulated_tests
  program = executable(name + '_static',
                       objects: entry[0].extract_all_objects(recursive: true),
                       dependencies: [entry[1], claim_sha512],
                       link_args: '-static')
  test('emulated-' + name, if_needed, args: [emulate, program], kwargs: emulated)
  test('emulated-' + name + '-in-full', if_needed, args: [emulate, program], kwargs: in_full)
  if name == 'digest_kernels'
    test('emulated-sha512-kernel', if_needed, args: ['--sha512', emulate, program],
         kwargs: emulated)
  endif
endforeach

program = executable('cipher_kernels_static',
                     objects: cipher_kernel_test.extract_all_objects(recursive: true),
                     dependencies: kernel_test_support,
                     link_args: '-static')
foreach name, part : cipher_parts
  test('emulated-' + name, if_needed, args: [emulate, program, part], kwargs: emulated)
  test('emulated-' + name + '-in-full', if_needed, args: [emulate, program, part], kwargs: in_full)
endforeach

# The same, where a masked access that reaches into a guard page faults. The probed objects come
# first, so the linker leaves out those in libcore.
probed = []
foreach stem, source : kernel_assembly
  probed += custom_target(stem + '_probed', input: ['probe_masks.pl', source],
                          output: stem + '_probed.S', command: [perl, '@INPUT@'], capture: true)
endforeach
program = executable('cipher_kernels_probed', probed,
                     objects: cipher_kernel_test.extract_all_objects(recursive: true),
                     c_args: assembler_args, dependencies: kernel_test_support,
                     link_args: '-static')
test('emulated-page-ends', if_needed,
     args: [emulate, program, 'aes-vaes-avx512', 'twofish-unsliced', 'kasumi-permute-avx512'],
     kwargs: emulated)
test('emulated-page-ends-in-full', if_needed, args: [emulate, program], kwargs: in_full)

# A profiler's view needs no right answers, and the patches' detours have no unwind data.
program = executable('unwinding_static', objects: unwinding.extract_all_objects(recursive: true),
                     dependencies: kernel_test_support, link_args: '-static')
test('emulated-unwinding', if_needed, args: [emulate, program],
     kwargs: in_full + {'env': in_full['env'] + 'EMULATE_UNPATCHED=1'})

# Through EVP, with the module's own objects and OpenSSL's static library.
if not static_libcrypto.found()
  test('emulated-routes', skip, suite: 'emulator',
       args: 'EVP under the emulator: there is no static libcrypto')
  subdir_done()
endif

# evp_support would bring the shared libcrypto with it.
static_evp = [test_support, core, static_libcrypto, libcrypto.partial_dependency(compile_args: true)]
static_sources = ['built_in.c', 'legacy.c', evp_support_sources,
                  '../batch/singly.c', '../batch/trial.c',
                  '../evp/peers/openssl.c', '../evp/peers/oracle.c', '../evp/peers/textbook.c',
                  '../timing/batch_offers.c', '../timing/other_offers.c', '../timing/paths.c',
                  '../timing/pieces.c', '../timing/workspaces.c']
static_gcrypt = [cc.find_library('gcrypt', static: true, required: false),
                 cc.find_library('gpg-error', static: true, required: false)]
with_static_gcrypt = oracle_gcrypt.found() and static_gcrypt[0].found() and static_gcrypt[1].found()
if with_static_gcrypt
  static_sources += '../evp/peers/gcrypt.c'
  static_evp += static_gcrypt
endif
# Only Botan has KASUMI and MISTY1.
static_botan = cc.find_library('botan-2', static: true, required: false)
with_static_botan = oracle_botan.found() and static_botan.found()
if with_static_botan
  static_sources += '../evp/peers/botan.c'
  static_evp += [static_botan, oracle_botan.partial_dependency(compile_args: true, includes: true),
                 declare_dependency(link_args: ['-lstdc++', '-lm'])]
endif
built_in = declare_dependency(
  link_with: static_library('built_in', static_sources,
                            c_args: ['-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
                                     '-DWITH_GCRYPT=@0@'.format(with_static_gcrypt.to_int()),
                                     '-DWITH_BOTAN=@0@'.format(with_static_botan.to_int())],
                            objects: module.extract_all_objects(recursive: true),
                            dependencies: static_evp),
  dependencies: [static_evp, claim_sha512],
  link_args: ['-static', '-Wl,--strip-debug,--wrap=OSSL_PROVIDER_load', never_called])

routes = executable('routes', 'routes.c', dependencies: built_in)
test('emulated-routes', if_needed, args: [emulate, routes], kwargs: emulated)
test('emulated-routes-in-full', if_needed, args: [emulate, routes], kwargs: in_full)

skylake = [files('skylake.t'), executable('skylake', 'skylake.c', '../faults/errand.c',
                                          dependencies: built_in)]
test('emulated-no-512-bits', perl, args: skylake, kwargs: emulated)
test('emulated-no-512-bits-in-full', perl, args: skylake, kwargs: in_full)

whole_provider_tests = {'evp_known_answers': known_answers, 'faults_stack': stack_test,
                        'faults_keyed_hashes': keyed_faults}
foreach name : ['against_peers', 'chacha20', 'contract', 'counters', 'digests', 'habits', 'heap',
                'lengths', 'memory', 'overlap', 'sealed_messages', 'sealed_records', 'tls_records']
  whole_provider_tests += {'evp_' + name: evp_programs[name]}
endforeach
foreach name, program : batch_programs
  whole_provider_tests += {'batch_' + name: program}
endforeach
if is_variable('residue')
  whole_provider_tests += {'residue': residue}
endif

foreach name, native : whole_provider_tests
  program = executable(name + '_static', objects: native.extract_all_objects(recursive: false),
                       dependencies: name == 'residue' ? [built_in, kernel_test_support] : built_in)
  command = [emulate, program]
  if name == 'evp_known_answers'
    command = [files('with-vectors.sh'), meson.project_source_root() / 'test/vectors', command, '-']
  endif
  test('emulated-' + name.replace('_', '-'), if_needed, args: command, kwargs: in_full)
  if name == 'evp_known_answers'
    sha2_vectors = 'EMULATE_INPUT=' + meson.project_source_root() / 'test/vectors/sha2.txt'
    test('emulated-sha512-known-answers', if_needed, args: ['--sha512', emulate, program, '-'],
         kwargs: emulated + {'env': emulated['env'] + sha2_vectors})
  elif name in ['batch_random_jobs', 'evp_digests', 'residue']
    test('emulated-sha512-' + name.replace('_', '-'), if_needed, args: ['--sha512', command],
         kwargs: in_full)
  endif
  # Unlike the setting `disable`, this CPU refuses VBMI, GFNI, VAES and VPCLMULQDQ.
  if name in ['batch_random_jobs', 'evp_against_peers', 'evp_digests']
    test('emulated-' + name.replace('_', '-') + '-on-skylake', if_needed, args: command,
         kwargs: in_full + {'env': in_full['env'] + 'EMULATE_CPU=corei7_skylake_x'})
  endif
endforeach
