# embed NAME INPUT OUTPUT: a C file with INPUT, and a 0 after it, as `NAME`.
embed = find_program('../tools/embed')

simd_levels = {}
if host_machine.cpu_family() == 'x86_64'
  simd_levels = {'sse2': [], 'avx2': ['-mavx2']}
elif host_machine.cpu_family() == 'aarch64' and host_machine.endian() == 'little'
  simd_levels = {'neon': []}
endif

# A family NAME has, in its folder, NAME.c, NAME-simd.c (built once for each
# instruction set), NAME.cu and NAME.cl. It becomes kernel_deps[NAME].
kernel_families = {
  'gray16': files('gray16/gray16-rows.c', 'gray16/gray16-stats.c'),
  'planes': [],
}

kernel_deps = {}
foreach name, extra_sources : kernel_families
  stem = name / name
  sources = [stem + '.c', extra_sources]

  if have_cuda
    fatbin = custom_target(input: stem + '.cu', output: name + '.fatbin',
      depfile: name + '.fatbin.d',
      command: [nvcc, nvcc_args, '-fatbin', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
    sources += custom_target(input: fatbin, output: name + '-cuda.c',
      command: [embed, name + '_cuda_image', '@INPUT@', '@OUTPUT@'])
  endif

  # OpenCL compiles at run time, where there are no files to include.
  flat = custom_target(input: stem + '.cl', output: name + '.flat.cl',
    depfile: name + '.flat.cl.d',
    command: [cc.cmd_array(), '-E', '-P', '-undef', '-nostdinc', '-x', 'c',
      '-D__OPENCL_VERSION__=120', '-I', meson.project_source_root(),
      '-MD', '-MF', '@DEPFILE@', '-MT', '@OUTPUT@', '-o', '@OUTPUT@', '@INPUT@'])
  sources += custom_target(input: flat, output: name + '-opencl.c',
    command: [embed, name + '_opencl_source', '@INPUT@', '@OUTPUT@'])

  common = {'include_directories': root_inc, 'gnu_symbol_visibility': 'hidden', 'pic': true}
  variants = []
  foreach level, flags : simd_levels
    variants += static_library(name + '-' + level, stem + '-simd.c',
      c_args: flags + ['-DSURFACE_SIMD_BUILD_' + level.to_upper()], kwargs: common)
  endforeach

  kernel_deps += {name: declare_dependency(include_directories: root_inc, dependencies: m_dep,
    link_with: [static_library(name + '-kernels', sources, kwargs: common), variants])}
endforeach
