bench_programs += executable('bench-surfacekernel', 'kernel.c',
  c_args: '-DKERNELS_DIR="@0@"'.format(example_kernels_dir),
  dependencies: bench_support_dep)
