project('sliced', 'c',
        version: '0.2.0',
        license: 'Apache-2.0',
        meson_version: '>= 0.61',
        default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2'])

cc = meson.get_compiler('c')
perl = find_program('perl')
libcrypto = dependency('libcrypto', version: '>= 3.0')
libssl = dependency('libssl', version: '>= 3.0')

with_asm = get_option('asm') and host_machine.cpu_family() == 'x86_64'

project_defines = ['-D_GNU_SOURCE',
                   '-DSLICED_ASM=@0@'.format(with_asm.to_int()),
                   '-DSLICED_VERSION="@0@"'.format(meson.project_version())]
add_project_arguments(project_defines, language: 'c')

modulesdir = get_option('modulesdir')
if modulesdir == ''
  # Ubuntu 22.04's OpenSSL 3.0.2 does not tell pkg-config.
  usual = libcrypto.get_variable(pkgconfig: 'libdir') / 'ossl-modules'
  modulesdir = libcrypto.get_variable(pkgconfig: 'modulesdir', default_value: usual)
endif
modulesdir = get_option('prefix') / modulesdir
installed_module = modulesdir / 'sliced.so'
installed_data = get_option('prefix') / get_option('datadir') / 'sliced'

subdir('asm')
subdir('tuning')
subdir('provider')

# The module takes OpenSSL's headers and none of its code, so one binary loads in every version.
module = shared_module('sliced', host_sources,
                       name_prefix: '',
                       c_args: provider_args,
                       gnu_symbol_visibility: 'hidden',
                       dependencies: [core, libcrypto.partial_dependency(compile_args: true)],
                       link_args: module_link_args,
                       install: true,
                       install_dir: modulesdir)

subdir('check')
subdir('crypt')
subdir('switch')
subdir('install')

# For OPENSSL_CONF, to try the module without installing it.
configure_file(input: 'install/try.cnf.in', output: 'try.cnf', configuration: fillings['built'])

if not get_option('tests')
  subdir_done()
elif not cc.has_header_symbol('malloc.h', 'mallinfo2')
  warning('The tests and the benchmark are left out: they need glibc 2.33 or later.')
  subdir_done()
endif
subdir('test')
if with_asm
  subdir('perlasm')
  subdir('tools/algorithms')
  subdir('tools/circuits')
endif
