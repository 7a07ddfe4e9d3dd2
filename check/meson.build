check_vectors = custom_target('check_vectors',
                              input: 'common/vectors.pl',
                              output: 'vectors.c',
                              depfile: 'vectors.d',
                              command: [perl, '@INPUT@', meson.project_source_root() / 'test/vectors',
                                        '@OUTPUT@', '@DEPFILE@'])

installed_paths = configuration_data()
foreach name, path : {'MODULE_PATH': installed_module,
                      'PROGRAM_FOLDER': get_option('prefix') / get_option('bindir'),
                      'TRIAL_PATH': installed_data / 'try.cnf'}
  installed_paths.set_quoted(name, path.replace('\\', '\\\\'))
endforeach
configure_file(output: 'installed_paths.h', configuration: installed_paths)

# What sliced-check shares with the other commands. Each links a libcrypto itself.
command_library = static_library('command',
                                 'common/algorithm.c', 'common/attributes.c',
                                 'common/configuration.c', 'common/known_answers.c',
                                 'common/library.c', 'common/module.c', 'common/text.c',
                                 check_vectors,
                                 c_args: provider_args,
                                 dependencies: libcrypto.partial_dependency(compile_args: true))
command_common = declare_dependency(include_directories: '.', link_with: command_library)

sliced_check = executable('sliced-check',
                          'diagnosis.c', 'estimate.c', 'main.c', 'overrides.c',
                          'print_json.c', 'print_text.c', 'print_usage.c', 'race.c', 'report.c',
                          'run.c', 'speed.c', 'stage.c', 'startup.c', 'survey.c', 'usage.c',
                          c_args: provider_args,
                          dependencies: [command_common, libcrypto,
                                         cc.find_library('dl', required: false)],
                          install: true)
install_man('sliced-check.1')
