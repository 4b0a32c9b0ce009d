bench_deps = [surface_dep, gst_app_dep, m_dep]
bench_support_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: bench_deps,
  link_with: static_library('benchsupport', 'support/bench.c', 'support/pace.c', 'support/pipeline.c',
    dependencies: bench_deps))

# Each folder adds benchmark programs.
bench_programs = []
subdir('ops')
subdir('gray16')
subdir('planes')
subdir('kernel')
subdir('eglstream')
subdir('gl')
subdir('nvmm')

foreach program : bench_programs
  benchmark(program.name(), program, env: test_env, depends: plugins, timeout: 1800)
endforeach
