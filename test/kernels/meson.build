# These tests need no libcrypto, so that they can be linked statically and run in an emulator.
trampoline_sources = with_asm ? files('trampoline.c', 'machine.S') : files('no_trampoline.c')

kernel_test_support = declare_dependency(
  dependencies: [core, test_support],
  link_with: static_library('kernel_test_support', trampoline_sources,
                            'big_numbers.c', 'chacha20_messages.c',
                            'counters.c', 'crashes.c', 'frames.c', 'fused.c', 'gcm_trial.c',
                            'keyed.c', 'placement.c', 'powers.c', 'records.c',
                            'selection.c', 'textbook.c', 'trial.c',
                            dependencies: [core, test_support]))

cipher_kernel_test = executable('ciphers', 'ciphers.c', dependencies: kernel_test_support)

# A test for each cipher in the list of algorithms. Were they miscounted, the parts still cover all.
cipher_names = []
foreach line : import('fs').read('../../provider/openssl/registry/algorithms.txt').split('\n')
  row = line.split()
  if row.length() > 2 and row[1] == 'ecb' and row[2] not in cipher_names
    cipher_names += row[2]
  endif
endforeach
cipher_parts = {}
foreach i : range(cipher_names.length())
  cipher_parts += {cipher_names[i]: '--part=@0@/@1@'.format(i, cipher_names.length())}
endforeach
foreach name, part : cipher_parts
  test('kernels-' + name, cipher_kernel_test, args: part, suite: 'kernels', timeout: 300)
endforeach

kernel_tests = {}
foreach name, source : {'gcm': 'gcm.c', 'xts': 'xts.c', 'sealing': 'sealing.c', 'ghash': 'ghash.c',
                        'digest': 'digests.c', 'chacha20': 'chacha20.c', 'poly1305': 'poly1305.c',
                        'fragment': 'fragments.c'}
  program = executable(source.split('.')[0], source, dependencies: kernel_test_support)
  test('kernels-' + source.split('.')[0], program, suite: 'kernels', timeout: 300)
  kernel_tests += {name: program}
  emulated_tests += {name + '_kernels': [program, kernel_test_support]}
endforeach

if with_asm
  test('broken-limbs', perl, args: [perl_with_paths[1], perl_with_paths[2], perl_with_paths[3],
                                    files('broken_limbs.t')],
       depends: offsets, suite: 'perlasm')

  trampoline_test = executable('trampoline', 'trampoline_test.c', 'misbehaving.S',
                               dependencies: kernel_test_support)
  test('trampoline', trampoline_test, suite: 'kernels')
  emulated_tests += {'trampoline': [trampoline_test, kernel_test_support]}
endif

foreach name, source : {'cpu': 'cpu_test.c',
                        'narrow-plans': 'narrow_plans.c', 'plan': 'plan_test.c', 'real-plans': 'real_plans.c',
                        'tables': 'tables.c', 'trial': 'trial_test.c'}
  test(name, executable(name, source, dependencies: kernel_test_support), suite: 'kernels')
endforeach
