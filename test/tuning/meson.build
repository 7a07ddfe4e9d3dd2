# The module's own objects give the registry, which plans for any CPU without running a kernel.
test('tuning-profiles',
     executable('profiles', 'profiles.c', '../bench/costs/needed.c',
                objects: module.extract_all_objects(recursive: false),
                include_directories: '../bench', dependencies: [core, test_support, libcrypto]),
     suite: 'tuning')

test('tuning-answers', executable('answers', 'answers.c', dependencies: evp_oracle),
     suite: 'tuning', depends: module, timeout: 300)

test('tuning-choices', executable('choices', 'choices.c', dependencies: [core, test_support]),
     suite: 'tuning')

test('tuning-fit',
     executable('fit', 'fit.c', '../bench/costs/row.c', include_directories: '../bench',
                dependencies: [core, test_support, cc.find_library('m', required: false)]),
     suite: 'tuning')

test('tuning-tables', perl, args: files('tables.t'), suite: 'tuning')
test('tuning-tuner', perl, args: [files('tuner.t'), meson.project_build_root()],
     suite: 'tuning', depends: bench, timeout: 300)
if modeller.length() > 0
  test('tuning-modeller', perl, args: [files('modeller.t'), meson.project_build_root()],
       suite: 'tuning', depends: modeller, timeout: 300)
endif
