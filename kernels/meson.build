# embed NAME INPUT OUTPUT: a C file with INPUT, and a 0 after it, as `NAME`.
embed = find_program('../tools/embed')

op_list = files('ops/list.h')
op_sources = []

if have_cuda
  # No fused multiply-add, here or below: floats too are the same everywhere.
  fatbin = custom_target(input: op_list, output: 'ops.fatbin', depfile: 'ops.fatbin.d',
    command: [nvcc, nvcc_args, '--fmad=false', '--threads=0', '-x', 'cu', '-fatbin',
      '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
  op_sources += custom_target(input: fatbin, output: 'ops-cuda.c',
    command: [embed, 'surface_ops_cuda_image', '@INPUT@', '@OUTPUT@'])
endif

if have_opencl
  # OpenCL compiles at run time, where there are no files to include.
  flat = custom_target(input: op_list, output: 'ops.cl', depfile: 'ops.cl.d',
    command: [cc.cmd_array(), '-E', '-P', '-undef', '-nostdinc', '-x', 'c',
      '-D__OPENCL_VERSION__=120', '-I', meson.project_source_root(),
      '-MD', '-MF', '@DEPFILE@', '-MT', '@OUTPUT@', '-o', '@OUTPUT@', '@INPUT@'])
  op_sources += custom_target(input: flat, output: 'ops-opencl.c',
    command: [embed, 'surface_ops_opencl_source', '@INPUT@', '@OUTPUT@'])
endif

simd_levels = {}
if host_machine.cpu_family() == 'x86_64'
  simd_levels = {'sse2': [], 'avx2': ['-mavx2'],
    'avx512': ['-mavx512bw', '-mavx512dq', '-mavx512vl', '-mprefer-vector-width=512']}
elif host_machine.cpu_family() == 'aarch64'
  simd_levels = {'neon': []}
endif

op_args = ['-ffp-contract=off']
op_libraries = [static_library('ops-scalar', 'runtime/cpu-ops.c', op_sources,
  c_args: op_args + ['-DSURFACE_LEVEL=scalar', '-fno-tree-vectorize'],
  include_directories: root_inc, pic: true)]

# GCC vectorises these loops only at -O3.
foreach level, flags : simd_levels
  op_libraries += static_library('ops-' + level, 'runtime/cpu-ops.c',
    c_args: op_args + flags + ['-DSURFACE_LEVEL=' + level, '-DSURFACE_VECTORS'],
    override_options: get_option('optimization') == '2' ? ['optimization=3'] : [],
    include_directories: root_inc, gnu_symbol_visibility: 'hidden', pic: true)
endforeach
