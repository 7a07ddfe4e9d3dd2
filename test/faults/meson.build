# Hard conditions: no memory, small stacks, forks, threads and very long use.
foreach name : ['allocation', 'rekeys', 'surroundings', 'threads']
  test('faults-' + name,
       executable(name, name + '.c', 'errand.c',
                  dependencies: [evp_support, dependency('threads')]),
       suite: name == 'threads' ? ['faults', 'threads'] : 'faults',
       depends: module, timeout: 300)
endforeach

# Bound at once, since the dynamic linker saves every vector register to look a function up.
stack_test = executable('stack', 'stack.c', 'errand.c', dependencies: evp_support,
                        link_args: '-Wl,-z,now')
test('faults-stack', stack_test, suite: 'faults', depends: module, timeout: 300)

keyed_faults = executable('keyed_hashes', 'keyed_hashes.c', dependencies: evp_support,
                          link_args: '-Wl,-z,now')
test('faults-keyed-hashes', keyed_faults, suite: 'faults', depends: module, timeout: 300)

test('faults-huge-messages',
     executable('huge_messages', 'huge_messages.c', dependencies: evp_support),
     suite: 'long', depends: module, timeout: 1800)
