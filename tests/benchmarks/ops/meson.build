bench_programs += executable('bench-ops', 'ops.c', case_sources, dependencies: bench_support_dep)
