# Unchanged programs, given the module by configuration. Servers listen on 127.0.0.1 alone.
witness = shared_module('witness', 'witness.c', name_prefix: '',
                        dependencies: [libcrypto.partial_dependency(compile_args: true),
                                       cc.find_library('dl', required: false)])

foreach name : ['commands', 'digests', 'linkage', 'nginx', 'sshd', 'tls']
  if get_option('b_sanitize') == 'none'
    test('programs-' + name, find_program(name + '.sh'), args: [module, witness],
         suite: 'programs', timeout: 300)
  else
    test('programs-' + name, skip, suite: 'programs', args: cannot_load_module)
  endif
endforeach

if get_option('b_sanitize') == 'none'
  test('programs-quic', find_program('quic.sh'), suite: 'programs', timeout: 300,
       args: [module, witness,
              executable('quic_server', 'quic_server.c', dependencies: [libcrypto, dependency('libssl')])])
endif
