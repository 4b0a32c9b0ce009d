foreach name : ['errors', 'faults', 'negotiation', 'pools', 'reference', 'stress', 'upload']
  check_programs += executable('surface-' + name, name + '.c',
    dependencies: check_support_dep)
endforeach

if have_cuda
  check_programs += executable('surface-cuda', 'cuda.c', 'h264.c',
    dependencies: [check_support_dep, cuda_dep, gmodule_dep])
endif
