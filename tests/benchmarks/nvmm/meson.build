if have_nvmm_cuda
  bare = custom_target(input: 'bare.cu', output: 'bare.fatbin',
    command: [nvcc, nvcc_args, '-fatbin', '-o', '@OUTPUT@', '@INPUT@'])
  bench_programs += executable('bench-nvmm', 'nvmm.c',
    custom_target(input: bare, output: 'bare-cuda.c',
      command: [embed, 'bare_nv24_image', '@INPUT@', '@OUTPUT@']),
    dependencies: [bench_support_dep, stand_in_deps['jetpack7'], cuda_dep])
endif
