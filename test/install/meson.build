# Installing, configuring and checking, as users do. Nothing is installed outside a temporary root.
third_party = shared_module('third_party', 'third_party.c', name_prefix: '',
                            dependencies: libcrypto.partial_dependency(compile_args: true))
running_program = executable('running_program', 'running_program.c',
                             dependencies: [libssl, libcrypto])

if get_option('b_sanitize') != 'none'
  test('install', skip, suite: 'install', args: cannot_load_module)
  subdir_done()
endif

test('install-check', find_program('check.sh'), suite: 'install', timeout: 300,
     args: [module, witness, sliced_check, running_program, third_party])
test('install-settings', find_program('settings.sh'), suite: 'install', timeout: 300,
     args: [module, witness, sliced_check])

switch_args = [module, witness, sliced_check, sliced_switch, third_party]
foreach name : ['snippet', 'switch', 'switch_files']
  test(name.replace('_', '-'), find_program(name + '.sh'), args: switch_args,
       suite: 'switch', timeout: 300)
endforeach
test('switch-every-way', find_program('switch.sh'), args: [switch_args, '--every-way'],
     suite: 'long', timeout: 1800)

test('install-staged', find_program('staged.sh'), suite: 'install', timeout: 300,
     args: [module, witness, meson.project_build_root(), get_option('prefix'), modulesdir],
     depends: [sliced_check, sliced_crypt, sliced_switch])

readme_args = [module, witness, meson.project_build_root(), get_option('prefix')]
test('install-readme', find_program('readme.sh'), args: readme_args,
     depends: [sliced_check, sliced_crypt, sliced_switch, bench, known_answers],
     suite: 'install', is_parallel: false, timeout: 300)
test('install-readme-afresh', find_program('readme.sh'), args: [readme_args, '--fresh'],
     depends: sliced_check, suite: 'long', is_parallel: false, timeout: 1800)

foreach way : ['clone', 'deb']
  test('install-from-' + way, find_program('from_source.sh'), args: [module, witness, way],
       suite: 'long', timeout: 1800)
endforeach

test('install-with-dpkg', find_program('dpkg.sh'), suite: 'long', timeout: 3600,
     args: [module, witness])

kernels_folder = get_option('kernels_from')
if kernels_folder == ''
  kernels_folder = meson.project_build_root()
endif
reusing_args = [module, witness, kernels_folder]
test('install-in-odd-prefix', find_program('odd_prefix.sh'), args: reusing_args,
     suite: 'long', timeout: 1800)

test('install-without-apt', find_program('without_apt.sh'), args: [module, witness],
     suite: 'install')
test('install-on-bare-system', find_program('bare_system.sh'), args: [module, witness],
     suite: 'install', timeout: 300)
if with_asm
  foreach name : ['rpm', 'musl', 'old_assemblers']
    test('install-with-' + name.replace('_', '-'), find_program(name + '.sh'), args: reusing_args,
         suite: ['long', 'ci'], timeout: 900)
  endforeach
  test('install-with-rpm-afresh', find_program('rpm.sh'), args: [reusing_args, '--fresh'],
       suite: 'long', timeout: 1800)
endif
