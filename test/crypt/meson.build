# sliced-crypt and the Python recipe, on data that other libraries write while the tests run.
test('crypt-every-cipher',
     executable('every_cipher', 'every_cipher.c', dependencies: evp_oracle),
     args: sliced_crypt, suite: 'crypt', depends: module, timeout: 300)

mcrypt = cc.find_library('mcrypt', has_headers: 'mcrypt.h', required: false)
if get_option('b_sanitize') != 'none'
  test('crypt', skip, suite: 'crypt', args: cannot_load_module)
  subdir_done()
elif not mcrypt.found() or not oracle_gcrypt.found()
  test('crypt', skip, suite: 'crypt', args: 'old data: it takes libmcrypt and libgcrypt')
  subdir_done()
endif

old_program = executable('old_program', 'old_program.c',
                         dependencies: [mcrypt, oracle_gcrypt, libcrypto])
key_finder = shared_module('key_finder', 'key_finder.c', name_prefix: '')
failing_sync = shared_module('failing_sync', 'failing_sync.c', name_prefix: '')
foreach name : ['files', 'mistakes', 'old_data', 'python']
  test('crypt-' + name.replace('_', '-'), find_program(name + '.sh'), suite: 'crypt', timeout: 300,
       args: [module, witness, sliced_crypt, old_program, key_finder, failing_sync])
endforeach
