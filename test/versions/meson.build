# One binary, every OpenSSL: the same sliced.so and the same tests, under each of `other_openssl`.
under = find_program('under.sh')
fs = import('fs')

foreach prefix : get_option('other_openssl')
  label = fs.name(prefix)
  library_folder = prefix / (fs.exists(prefix / 'lib64/libcrypto.so') ? 'lib64' : 'lib')
  other_libcrypto = declare_dependency(
    compile_args: ['-isystem', prefix / 'include'],
    link_args: [library_folder / 'libssl.so', library_folder / 'libcrypto.so',
                '-Wl,-rpath,' + library_folder])

  # Linking the tests again is enough, and takes a fraction of the time of compiling them.
  relinked = {}
  foreach name, program : (evp_programs + batch_programs +
                           {'known_answers': known_answers, 'check': sliced_check})
    relinked += {name: executable(label + '-' + name,
                                  objects: program.extract_all_objects(recursive: false),
                                  dependencies: [other_libcrypto, batch_support, evp_oracle,
                                                 command_common,
                                                 dependency('threads'),
                                                 cc.find_library('dl', required: false)])}
  endforeach

  foreach name, program : {'switch': sliced_switch, 'running_program': running_program}
    relinked += {name: executable(label + '-' + name,
                                  objects: program.extract_all_objects(recursive: false),
                                  link_args: library_folder / 'libssl.so',
                                  dependencies: [other_libcrypto, command_common])}
  endforeach
  switch_args = [module, witness, relinked['check'], relinked['switch'], third_party]

  commands = {
    'snippet': [files('../install/snippet.sh'), switch_args],
    'switch': [files('../install/switch.sh'), switch_args],
    'known-answers': [relinked['known_answers'], meson.project_source_root() / 'test/vectors'],
    'check': [files('../install/check.sh'), module, witness, relinked['check'],
              relinked['running_program'], third_party],
  }
  foreach name, _ : evp_programs + batch_programs
    commands += {name.replace('_', '-'): relinked[name]}
  endforeach
  foreach name : ['commands', 'digests', 'tls']
    commands += {'programs-' + name: [files('../programs' / name + '.sh'), module, witness]}
  endforeach

  quic_server = executable(label + '-quic_server', '../programs/quic_server.c',
                           dependencies: other_libcrypto)
  commands += {'programs-quic': [files('../programs/quic.sh'), module, witness, quic_server]}

  # The module built against these headers must serve too, here and under the usual OpenSSL.
  rebuilt = shared_module(label + '-sliced', host_sources,
                          name_prefix: '',
                          c_args: [provider_args, '-Werror'],
                          gnu_symbol_visibility: 'hidden',
                          dependencies: [core, other_libcrypto.partial_dependency(compile_args: true)],
                          link_args: module_link_args)
  commands += {'headers': [files('../programs/tls.sh'), rebuilt, witness]}
  test(label + '-headers-on-usual-host', find_program('../programs/tls.sh'),
       args: [rebuilt, witness], suite: 'versions', timeout: 300)

  foreach name, command : commands
    test(label + '-' + name, under, args: [prefix, command], depends: module,
         suite: 'versions', timeout: 300)
  endforeach
endforeach
