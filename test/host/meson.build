host_support = declare_dependency(
  dependencies: [core, test_support, libcrypto, dependency('threads')],
  link_with: static_library('host_support', 'heap.c', 'keys.c', dependencies: [core, test_support]))

foreach name, others : {'freed': [], 'gcm_messages': [], 'inverse_keys': [], 'lease_threads': [],
                        'leases': [], 'parameters': parser_sources, 'routes': 'mock.c',
                        'settings': parser_sources, 'workspaces': 'mock.c'}
  test('host-' + name.replace('_', '-'),
       executable('host_' + name, name + '.c', others, dependencies: host_support),
       suite: name == 'lease_threads' ? ['host', 'threads'] : 'host', timeout: 300)
endforeach

valgrind = find_program('valgrind', required: false)
if valgrind.found() and cc.has_header('valgrind/memcheck.h') and get_option('b_sanitize') == 'none'
  test('host-padding-timing', valgrind,
       args: ['--quiet',
              executable('host_padding_timing', 'padding_timing.c',
                         '../../provider/openssl/tls/cbc_records.c',
                         dependencies: [core, test_support, libcrypto])],
       suite: 'host')
else
  test('host-padding-timing', skip, suite: 'host',
       args: 'padding timing: needs valgrind, and no sanitizer')
endif
