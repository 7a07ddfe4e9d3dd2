# The benchmark loads every library at run time, libcrypto too, so it links none of them.
bench_paths = {
  'BENCH_MODULE': module.full_path(),
  'BENCH_LIBCRYPTO': libcrypto.get_variable(pkgconfig: 'libdir') / 'libcrypto.so',
  'BENCH_SOURCE_DIR': meson.current_source_dir(),
  'BENCH_BUILD_DIR': meson.current_build_dir(),
}
bench_args = ['-DBENCH_HAS_IPSEC_MB=@0@'.format(cc.has_header('intel-ipsec-mb.h').to_int())]
foreach name, path : bench_paths
  bench_args += '-D@0@="@1@"'.format(name, path)
endforeach

conversion = []
if with_asm
  conversion = custom_target('conversion',
                             input: 'papers/conversion.pl',
                             output: 'conversion.S',
                             depfile: 'conversion.d',
                             command: [perl_with_paths, '@INPUT@', '@OUTPUT@', '@DEPFILE@'])
endif

sheet_sources = files('cipher_sheets.c', 'kernel_sheets.c', 'lane_sheets.c', 'stream_sheets.c')

row_sources = files('costs/needed.c', 'costs/row.c', 'costs/row_calls.c', 'kernel_trial.c',
                    'stopwatch.c', 'table.c', 'tier.c', '../../provider/openssl/registry/rivals.c')
subdir('bounds')

start_tls = executable('start_tls', 'patterns/start_tls.c', 'libraries/symbols.c',
                       dependencies: [core.partial_dependency(includes: true),
                                      cc.find_library('dl', required: false),
                                      libcrypto.partial_dependency(compile_args: true)])

bench = executable('bench',
                   'contest.c', 'job.c', sheet_sources, 'main.c', 'options.c',
                   'eviction.c', 'worker.c', 'workload.c',
                   'libraries/botan.c', 'libraries/catalogue.c', 'libraries/evp.c',
                   'libraries/gcrypt.c', 'libraries/ipsec_mb.c', 'libraries/libcrypto.c',
                   'libraries/openssl.c', 'libraries/symbols.c', 'target_table.c',
                   'patterns/calls.c', 'patterns/crowd.c', 'patterns/endpoints.c',
                   'patterns/patterns.c', 'patterns/process_start.c', 'patterns/script.c',
                   'patterns/series.c', 'reports/memory.c', 'reports/patterns.c',
                   'reports/algorithms.c', 'reports/kernel_timing.c', 'reports/kernels.c',
                   'reports/rows.c', 'reports/sweep.c', 'reports/targets.c',
                   'reports/batches.c', 'batches/contestants.c',
                   'reports/papers.c', 'reports/threads.c', 'reports/timing.c', conversion,
                   'papers/conversion.c', 'papers/slope.c', 'papers/systems.c',
                   'papers/through_evp.c', 'papers/lanes.c',
                   'reports/costs.c', 'costs/our_rows.c', 'costs/rival_rows.c', row_sources,
                   c_args: bench_args,
                   include_directories: '..',
                   link_depends: [module, modeller, start_tls],
                   dependencies: [core, dependency('threads'),
                                  cc.find_library('dl', required: false),
                                  cc.find_library('m', required: false),
                                  libcrypto.partial_dependency(compile_args: true)])

faulty_provider = shared_module('faulty_provider', 'faulty_provider.c', dependencies: libcrypto)
test('bench', find_program('check-bench.sh'), args: [bench, faulty_provider], timeout: 300)

lending_provider = shared_module('lending_provider', 'lending_provider.c', dependencies: libcrypto)
test('bench-patterns', find_program('check-patterns.sh'),
     args: [bench, faulty_provider, lending_provider], timeout: 300)

if with_asm and get_option('b_sanitize') == 'none'
  test('timing-with-eviction', find_program('check-eviction.sh'),
       args: [bench, files('../../docs/algorithms.md')], suite: 'long', is_parallel: false,
       timeout: 1800)
endif
test('compat-script', perl, args: files('../../tools/compat.t'))
test('layers-script', perl, args: files('../../tools/check-layers.t'))
test('performance-page', perl, args: [files('docs/performance.t'), meson.project_build_root()],
     depends: bench, timeout: 300)
