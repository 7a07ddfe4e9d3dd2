timing_support = declare_dependency(
  dependencies: evp_support,
  link_with: static_library('timing_support', 'batch_offers.c', 'other_offers.c', 'paths.c',
                            'pieces.c', 'workspaces.c',
                            dependencies: evp_support))

test('timing-promises', executable('promises', 'promises.c', dependencies: timing_support),
     suite: 'timing', depends: module, timeout: 300)

other_compiler = find_program('other-compiler.sh')
module_inputs = [core_library, project_defines,
                 '-I' + meson.project_source_root() / 'provider',
                 '-I' + meson.project_build_root() / 'provider',
                 '-I' + meson.project_build_root() / 'asm',
                 '-I' + meson.project_source_root() / 'include',
                 '-I' + libcrypto.get_variable(pkgconfig: 'includedir'),
                 core_sources, host_sources]

if not (valgrind.found() and cc.has_header('valgrind/memcheck.h')
        and get_option('b_sanitize') == 'none')
  test('timing-taint', skip, suite: 'timing',
       args: 'constant time: needs valgrind, and no sanitizer')
  subdir_done()
endif

taint = executable('taint', 'disclosures.c', 'seen_leaks.c', 'taint.c', 'taint_batches.c',
                   'taint_chacha20.c',
                   'taint_ciphers.c', 'taint_digests.c', 'taint_main.c', 'taint_records.c', 'taint_sealing.c',
                   dependencies: timing_support)
watch = ['--quiet', '--error-limit=no', '--leak-check=no']
test('timing-taint', valgrind, args: [watch, taint, 'best'],
     suite: 'timing', depends: module, timeout: 300)
test('timing-leaks-are-seen', valgrind, args: [watch, '--log-file=/dev/null', taint, 'leaks'],
     suite: 'timing', depends: module, timeout: 300)
test('timing-taint-everywhere', valgrind, args: [watch, taint, 'all'],
     suite: 'long', depends: module, timeout: 900)

foreach build : [['gcc', '-O3'], ['clang', '-O1'], ['clang', '-O3']]
  test('timing-taint-' + build[0] + build[1], other_compiler,
       args: [build, module_inputs, '--', valgrind.full_path(), watch, taint, 'compiled'],
       suite: 'long', timeout: 900)
endforeach
