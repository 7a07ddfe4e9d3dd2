misencoded = static_library('misencoded', 'misencoded.S')
test('abi-instructions', perl, args: [files('instructions.pl'), core_library, misencoded, manifests],
     suite: 'abi', timeout: 300)

# A sanitizer changes the stack and the linking, and brings its own unwinder.
if get_option('b_sanitize') == 'none'
  careless = shared_module('careless', 'careless.S',
                           link_args: '-Wl,-z,execstack,-z,norelro,-z,lazy,-z,notext')
  test('abi-hardening', find_program('hardening.sh'),
       args: [module, core_library, careless, misencoded], suite: 'abi')

  unwinding = executable('unwinding', 'unwinding.c', 'stepper.c', 'stepped_call.S',
                         'misdescribed.S', dependencies: kernel_test_support)
  test('abi-unwinding', unwinding, args: ['aes-aesni', 'aes-bitsliced-ssse3', 'ghash', 'sha'],
       suite: 'abi', timeout: 300)
  test('abi-unwinding-everywhere', unwinding, suite: 'long', timeout: 900)

  high_vectors = executable('high_vectors', 'high_vectors.c', 'remains.c',
                            dependencies: kernel_test_support)
  test('abi-high-vectors', high_vectors, suite: 'abi')
  emulated_tests += {'high_vectors': [high_vectors, kernel_test_support]}

  # Unoptimised code keeps every variable on the stack.
  if get_option('optimization') in ['2', '3']
    residue = executable('residue', 'remains.c', 'residue.c', 'residue_batches.c',
                         'residue_chacha20.c',
                         'residue_ciphers.c', 'residue_digests.c', 'residue_f9.c',
                         'residue_keyed_hashes.c', 'residue_pieces.c', 'residue_records.c',
                         'residue_sealing.c',
                         dependencies: [timing_support, kernel_test_support])
    test('abi-residue', residue, suite: 'abi', depends: module, timeout: 300)
    foreach build : [['gcc', '-O3'], ['clang', '-O2']]
      test('abi-residue-' + build[0] + build[1], other_compiler,
           args: [build, module_inputs, '--', residue], suite: 'long', timeout: 900)
    endforeach
  else
    test('abi-residue', skip, suite: 'abi', args: 'secrets left by C code: needs -O2 or -O3')
  endif
endif
