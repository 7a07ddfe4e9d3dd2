sliced_crypt = executable('sliced-crypt',
                          'ciphers.c', 'input.c', 'key.c', 'main.c', 'output.c', 'pipeline.c',
                          'progress.c', 'request.c', 'transform.c',
                          c_args: provider_args,
                          dependencies: [command_common, libcrypto, dependency('threads')],
                          install: true)
install_man('sliced-crypt.1')
