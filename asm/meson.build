# Each algorithm's folder adds its generators.
generators = []
subdir('aes')
subdir('des')
subdir('kasumi')
subdir('misty1')
subdir('misty_family')
subdir('blowfish')
subdir('camellia')
subdir('chacha20')
subdir('poly1305')
subdir('sm4')
subdir('aria')
subdir('serpent')
subdir('sha1')
subdir('sha2')
subdir('twofish')
subdir('ghash')
subdir('whirlpool')

perl_with_paths = [perl, '-I' + meson.project_source_root() / 'perlasm',
                   '-I' + meson.current_source_dir(), '-I' + meson.current_build_dir()]

# A captured output keeps its date if it is the same, so only a new offset runs the generators again.
offsets_assembly = custom_target('offsets',
                                 input: 'kernels/offsets.c',
                                 output: 'offsets.s',
                                 depfile: 'offsets.d',
                                 command: [cc.cmd_array(), '-std=c11', project_defines,
                                           '-I' + meson.project_source_root() / 'provider',
                                           '-MD', '-MF', '@DEPFILE@', '-S', '@INPUT@',
                                           '-o', '@OUTPUT@'])
offsets = custom_target('Offsets.pm',
                        input: ['kernels/offsets.pl', offsets_assembly],
                        output: 'Offsets.pm',
                        command: [perl, '@INPUT@'],
                        capture: true)

fs = import('fs')
kernel_assembly = {}
kernel_sources = []
manifests = []
foreach script : with_asm ? generators : []
  stem = fs.name(fs.parent(script)) + '_' + fs.stem(script)
  if get_option('kernels_from') == ''
    outputs = custom_target(stem,
                            input: script,
                            output: [stem + '.S', stem + '.json'],
                            depfile: stem + '.d',
                            depends: offsets,
                            command: [perl_with_paths, '@INPUT@', '@OUTPUT0@', '@DEPFILE@',
                                      '@OUTPUT1@'])
  else
    finished = get_option('kernels_from') / 'asm' / stem
    outputs = files(finished + '.S', finished + '.json')
  endif
  kernel_assembly += {stem: outputs[0]}
  kernel_sources += outputs[0]
  manifests += outputs[1]
endforeach

kernel_sources += custom_target('generated_kernels',
                                input: [files('kernels/collect.pl'), manifests],
                                output: ['generated_kernels.c', 'generated_helpers.h'],
                                depend_files: ['kernels/Collector.pm', 'kernels/Kinds.pm',
                                               'kernels/Table.pm'],
                                command: [perl_with_paths, '@INPUT@', '@OUTPUT@'])

if with_asm and get_option('tests')
  test('collector', perl, args: ['-I' + meson.project_source_root() / 'perlasm',
                                 '-I' + meson.current_source_dir(), files('kernels/collector.t')],
       suite: 'perlasm')
endif
