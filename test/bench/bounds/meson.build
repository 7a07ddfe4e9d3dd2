# The tracer and the simulator, for `bench bounds` and `./run tune --model`.
modeller = []
if not with_asm or get_option('b_sanitize') != 'none' or not static_libcrypto.found()
  test('bounds', skip, args: 'the modeller needs assembly, no sanitizer and a static libcrypto')
  subdir_done()
endif

modeller = [
  executable('trace', 'trace.c', 'rival_calls.c', 'steps.c', sheet_sources, row_sources,
             include_directories: ['..', '../..'],
             dependencies: [core, static_libcrypto, cc.find_library('m'),
                            libcrypto.partial_dependency(compile_args: true)],
             link_args: ['-static', '-Wl,--strip-debug', never_called]),
  executable('simulate', 'simulate.c', 'pipeline.c', include_directories: '..'),
]
test('bounds', perl, args: [files('bounds.t'), meson.project_build_root()], depends: modeller,
     timeout: 300)
