# The module as programs see it. `core` only tells these tests which ciphers and kernels exist.
evp_support_sources = files('support/arena.c', 'support/direct.c', 'support/episode.c',
                            'support/chacha.c', 'support/chacha_episodes.c',
                            'support/hmac_episode.c', 'support/keyed_episodes.c',
                            'support/keyed_hash.c', 'support/pbkdf2_episode.c',
                            'support/message.c', 'support/offer.c', 'support/opaque.c',
                            'support/script.c', 'support/sealing.c', 'support/setup.c',
                            'support/stanza.c', 'support/twin.c')
evp_support = declare_dependency(
  dependencies: [test_support, core, libcrypto],
  link_with: static_library('evp_support', evp_support_sources,
                            c_args: '-DBUILD_FOLDER="@0@"'.format(meson.project_build_root()),
                            dependencies: [test_support, core, libcrypto]))

known_answers = executable('known_answers', 'known_answers.c', dependencies: evp_support)
test('evp-known-answers', known_answers, suite: 'evp', depends: module, timeout: 300,
     args: meson.project_source_root() / 'test/vectors')
test('evp-more-known-answers', known_answers, suite: 'evp', depends: module, timeout: 300,
     args: meson.project_source_root() / '../shared/vectors')

oracle_sources = files('peers/openssl.c', 'peers/oracle.c', 'peers/textbook.c')
oracle_gcrypt = dependency('libgcrypt', required: false)
oracle_botan = dependency('botan-2', 'botan-3', required: false, include_type: 'system')
if oracle_gcrypt.found()
  oracle_sources += files('peers/gcrypt.c')
endif
if oracle_botan.found()
  oracle_sources += files('peers/botan.c')
endif
evp_oracle = declare_dependency(
  dependencies: evp_support,
  link_with: static_library('evp_oracle', oracle_sources,
                            c_args: ['-DWITH_GCRYPT=@0@'.format(oracle_gcrypt.found().to_int()),
                                     '-DWITH_BOTAN=@0@'.format(oracle_botan.found().to_int())],
                            dependencies: [evp_support, oracle_gcrypt, oracle_botan]))

evp_programs = {}
foreach name : ['against_peers', 'contract', 'counters', 'differences', 'digests', 'fallback',
                'chacha20', 'digest_choice', 'hmac_users', 'keyed_hashes',
                'habits', 'hazards', 'heap', 'ia32cap', 'lengths', 'limits', 'loading', 'manuals',
                'memory', 'names', 'odd_calls', 'offsets', 'opaque_keys', 'overlap', 'passing_on',
                'random_generator', 'randomness', 'sandbox', 'sealed_calls', 'sealed_memory',
                'sealed_messages', 'sealed_records', 'settings', 'sm4', 'tls_records',
                'workspaces']
  program = executable(name, name + '.c',
                       dependencies: [evp_oracle, dependency('libssl'), dependency('threads')])
  evp_programs += {name: program}
  test('evp-' + name.replace('_', '-'), program, depends: module, timeout: 300,
       suite: name == 'workspaces' ? ['evp', 'threads'] : 'evp')
endforeach

test('evp-some-mixes', evp_programs['against_peers'], args: '--some-mixes',
     suite: 'evp', depends: module, timeout: 300)
test('evp-every-mix', evp_programs['against_peers'], args: '--every-mix',
     suite: 'long', depends: module, timeout: 900)

test('evp-every-crowd', evp_programs['heap'], args: '--every-crowd',
     suite: 'long', depends: module, timeout: 900)

test('evp-workspaces-on-every-tier', evp_programs['workspaces'], args: '--every-tier',
     suite: 'long', depends: module, timeout: 900)

test('evp-huge-calls', executable('huge_calls', 'huge_calls.c', dependencies: evp_support),
     suite: 'long', depends: module, timeout: 900)

test('evp-sm4-million', evp_programs['sm4'], args: '--million',
     suite: 'long', depends: module, timeout: 900)

test('evp-huge-digests', evp_programs['digests'], args: '--huge',
     suite: 'long', depends: module, timeout: 900)

evp_qemu = find_program('qemu-x86_64', required: false)
if evp_qemu.found() and with_asm and get_option('b_sanitize') == 'none'
  test('evp-fallback-on-plain-cpu', evp_qemu, suite: 'evp', depends: module, timeout: 300,
       args: ['-cpu', 'qemu64', evp_programs['fallback'], '--plain-cpu'])
else
  test('evp-fallback-on-plain-cpu', skip, suite: 'evp',
       args: 'a plain CPU: it takes qemu-x86_64 and no sanitizer')
endif
