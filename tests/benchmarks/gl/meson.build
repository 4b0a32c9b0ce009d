if have_gl
  bench_programs += executable('bench-gl', 'gl.c',
    dependencies: [bench_support_dep, gl_deps, cuda_dep])
endif
