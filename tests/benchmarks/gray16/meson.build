libyuv_dep = cc.find_library('yuv', has_headers: 'libyuv.h', required: false)
bench_args = libyuv_dep.found() ? ['-DHAVE_LIBYUV'] : []

limit_sources = []
if have_cuda
  bare = custom_target(input: 'bare.cu', output: 'bare.fatbin',
    command: [nvcc, nvcc_args, '-fatbin', '-o', '@OUTPUT@', '@INPUT@'])
  limit_sources += ['hardware.c', custom_target(input: bare, output: 'bare-cuda.c',
    command: [embed, 'bare_cuda_image', '@INPUT@', '@OUTPUT@'])]
endif

bench_programs += executable('bench-gray16', 'gray16.c', limit_sources, c_args: bench_args,
  dependencies: [bench_support_dep, libyuv_dep, cuda_dep])
bench_programs += executable('bench-cameras', 'cameras.c', limit_sources,
  dependencies: [bench_support_dep, cuda_dep])
bench_programs += executable('bench-import', 'import.c', limit_sources,
  dependencies: [bench_support_dep, cuda_dep])
