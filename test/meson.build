support_sources = files('support/check.c', 'support/guard.c', 'support/painted_stack.c',
                        'support/random.c')
test_support = declare_dependency(include_directories: '.',
                                  link_with: static_library('test_support', support_sources))

# Stands in for a test that cannot run. Its argument is the reason.
skip = find_program('support/skip.sh')
cannot_load_module = 'stock programs cannot load a sanitized module'

# A test in suite `long` runs only under `meson test --setup long`. CI takes those also in `ci`.
add_test_setup('quick', exclude_suites: 'long', is_default: true)
add_test_setup('long')

# See support/thin.h.
thinly = ['SLICED_TEST_THIN=1']

# Programs to run under the emulator too: {'name': [executable, its dependencies]}.
emulated_tests = {}

# For the emulator and the modeller. Linking glibc's own versions of these statically draws warnings.
static_libcrypto = cc.find_library('crypto', static: true, required: false,
                                   dirs: libcrypto.get_variable(pkgconfig: 'libdir'))
never_called = []
foreach name : ['dlopen', 'getaddrinfo', 'gethostbyname', 'getpwnam', 'getpwuid']
  never_called += '-Wl,--wrap=@0@,--defsym=__wrap_@0@=abort'.format(name)
endforeach

subdir('host')
subdir('kernels')
subdir('evp')
subdir('batch')
subdir('faults')
subdir('fuzz')
subdir('timing')
if with_asm
  subdir('abi')
endif
subdir('old_cpus')
subdir('sanitizers')

# Last, since it reads emulated_tests.
subdir('emulator')
subdir('bench')
subdir('tuning')
subdir('programs')
subdir('clients')
subdir('crypt')
subdir('report')
subdir('install')
subdir('versions')
