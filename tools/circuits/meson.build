# The circuit search needs AVX2 and BMI2, and is built only on request: `ninja circuit-search`.
circuit_common = files('common/gate.c', 'common/network.c', 'common/problem.c', 'common/random.c')
circuit_exact = files('exact/binary.c', 'exact/decompose.c', 'exact/main.c', 'exact/pool.c',
                      'exact/ternary.c', 'exact/tidy.c', 'exact/walk.c')
circuit_approximate = files('approximate/draft.c', 'approximate/main.c',
                            'approximate/refit_binary.c', 'approximate/refit_ternary.c',
                            'approximate/step.c')

circuit_flags = ['-march=haswell', '-Wno-psabi']
circuit_settings = {
  'include_directories': include_directories('common'),
  'dependencies': meson.get_compiler('c').find_library('m'),
  'override_options': ['optimization=3'],
  'build_by_default': false,
}

circuit_programs = [
  executable('approximate-64', circuit_common, circuit_approximate, c_args: circuit_flags,
             kwargs: circuit_settings),
]
foreach words : [1, 2, 4, 8]
  circuit_programs += executable('exact-@0@'.format(64 * words), circuit_common, circuit_exact,
                                 c_args: circuit_flags + ['-DTABLE_WORDS=@0@'.format(words)],
                                 kwargs: circuit_settings)
endforeach
alias_target('circuit-search', circuit_programs)
run_target('circuit-search-test', depends: circuit_programs,
           command: [perl, files('search.t'), meson.current_build_dir()])
