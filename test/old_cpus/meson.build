# The kernel and EVP tests under qemu-user, on the oldest CPU of each tier.
qemu = find_program('qemu-x86_64', required: false)
if not qemu.found() or not with_asm or get_option('b_sanitize') != 'none'
  test('old-cpus', skip, suite: 'old-cpus',
       args: 'old CPUs: they take qemu-x86_64, assembly and no sanitizer')
  subdir_done()
endif

old_cpus = {
  'qemu64': [],
  'Penryn': ['ssse3'],
  'Westmere': ['ssse3', 'aesni', 'pclmul'],
  'SandyBridge': ['ssse3', 'aesni', 'pclmul', 'avx'],
  'Haswell': ['ssse3', 'aesni', 'pclmul', 'avx', 'avx2', 'bmi2'],
}

# Between them these run every kernel and every name, each on the first CPU that can.
in_ci = {
  'cipher-kernels': [cipher_kernel_test],
  'batch-kernels': [batch_kernel_test],
  'known-answers': [known_answers, meson.project_source_root() / 'test/vectors'],
}
foreach name, program : kernel_tests
  in_ci += {name + '-kernels': [program]}
endforeach

features = executable('features', 'features.c', dependencies: evp_support)
beyond = executable('beyond', 'beyond.c', dependencies: [core, test_support])
leaving_out_older = []
foreach cpu, names : old_cpus
  # Without check=off, qemu lists every feature of the model that it leaves out.
  on_cpu = ['-cpu', cpu + ',check=off']
  test(cpu + '-features', qemu, args: [on_cpu, features, names], suite: 'old-cpus', depends: module)
  foreach name, command : in_ci
    test(cpu + '-' + name, find_program('env'), args: [leaving_out_older, qemu.full_path(), on_cpu, command],
         env: thinly, suite: ['long', 'ci'], depends: module, timeout: 900)
  endforeach
  foreach name, program : evp_programs
    # qemu-user refuses seccomp filters.
    if name == 'sandbox'
      continue
    endif
    test(cpu + '-evp-' + name.replace('_', '-'), find_program('env'),
         args: [leaving_out_older, qemu.full_path(), on_cpu, program],
         suite: 'long', depends: module, timeout: 1800)
  endforeach
  leaving_out_older = [beyond, names, '--']
endforeach
