# With Clang and AddressSanitizer these are libFuzzer programs. Elsewhere they replay inputs.
with_libfuzzer = cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')

fuzz_targets = {
  'batches': files('batches.c', 'menu.c'),
  'calls': files('calls.c', 'digest_calls.c', 'menu.c', 'misuse_cipher.c', 'misuse_mac.c',
                 'wild.c'),
  'records': files('records.c', 'menu.c'),
  'settings': files('settings.c') + parser_sources,
}

if with_libfuzzer
  # Coverage of the ciphers' own arithmetic would be slow, and would teach the fuzzer nothing.
  covered_sources = host_sources
  foreach source : core_sources
    if import('fs').name(import('fs').parent(source)) not in ['block', 'hash', 'polyhash', 'stream']
      covered_sources += source
    endif
  endforeach
  fuzzed_module = shared_module('sliced', covered_sources,
                                name_prefix: '',
                                c_args: '-fsanitize=fuzzer-no-link',
                                gnu_symbol_visibility: 'hidden',
                                dependencies: [core,
                                               libcrypto.partial_dependency(compile_args: true)])
  fuzz_driver = declare_dependency(
    compile_args: ['-fsanitize=fuzzer-no-link',
                   '-DMODULE_FOLDER="@0@"'.format(meson.current_build_dir())],
    link_args: '-fsanitize=fuzzer',
    sources: files('target.c'))
else
  fuzzed_module = module
  fuzz_driver = declare_dependency(
    compile_args: '-DMODULE_FOLDER="@0@"'.format(meson.project_build_root()),
    sources: files('target.c', 'replay.c'))
endif

foreach name, sources : fuzz_targets
  program = executable(name, sources, dependencies: [fuzz_driver, batch_support])
  if with_libfuzzer
    test('fuzz-' + name, program, suite: 'fuzz', depends: fuzzed_module, timeout: 300,
         args: ['-seed=1', '-max_total_time=8', '-max_len=512', '-len_control=0',
                '-print_funcs=0', '-print_final_stats=1'])
  else
    test('fuzz-' + name, program, suite: 'fuzz', depends: fuzzed_module, timeout: 300)
  endif
endforeach
