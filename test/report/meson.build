# The `report` setting, and sliced-check --run.
foreach name, suites : {'every_algorithm': 'report', 'processes': ['report', 'threads']}
  test('report-' + name.replace('_', '-'),
       executable(name, name + '.c', 'rows.c', include_directories: provider_includes,
                  dependencies: [test_support, command_common, libcrypto, dependency('threads')]),
       args: module, suite: suites, timeout: 300)
endforeach

if get_option('b_sanitize') != 'none'
  test('report', skip, suite: 'report', args: cannot_load_module)
  subdir_done()
endif
encrypter = executable('encrypter', 'encrypter.c', dependencies: libcrypto)
foreach name : ['run', 'setting']
  test('report-' + name, find_program(name + '.sh'), suite: 'report', timeout: 300,
       args: [module, witness, sliced_check, encrypter], depends: sliced_switch)
endforeach
