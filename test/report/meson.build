# The `report` setting, and sliced-check --run.
test('report-every-algorithm',
     executable('every_algorithm', 'every_algorithm.c', 'rows.c',
                dependencies: [evp_support, command_common]),
     suite: 'report', depends: module, timeout: 300)
test('report-processes',
     executable('processes', 'processes.c', 'rows.c',
                dependencies: [evp_support, command_common, dependency('threads')]),
     suite: ['report', 'threads'], depends: module, timeout: 300)

if get_option('b_sanitize') != 'none'
  test('report', skip, suite: 'report', args: cannot_load_module)
  subdir_done()
endif
encrypter = executable('encrypter', 'encrypter.c', dependencies: libcrypto)
foreach name : ['run', 'setting']
  test('report-' + name, find_program(name + '.sh'), suite: 'report', timeout: 300,
       args: [module, witness, sliced_check, encrypter], depends: sliced_switch)
endforeach
