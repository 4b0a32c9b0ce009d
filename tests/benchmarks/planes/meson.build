bench_programs += executable('bench-planes', 'planes.c', c_args: bench_args,
  dependencies: [bench_support_dep, libyuv_dep])
