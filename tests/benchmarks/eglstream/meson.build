if not have_eglstream
  subdir_done()
endif

eglstream_bench_sources = files('eglstream.c', 'touch.c')
eglstream_bench_deps = [bench_support_dep, gio_unix_dep,
  dependency('gstreamer-allocators-1.0', include_type: 'system')]
if have_eglstream_driver
  eglstream_bench_sources += [files('bare.c'), eglstream_driver_sources,
    custom_target(output: 'touch-cuda.c',
      input: custom_target(input: 'touch.cu', output: 'touch.fatbin', depend_files: 'touch.h',
        command: [nvcc, nvcc_args, '-fatbin', '-o', '@OUTPUT@', '@INPUT@']),
      command: [embed, 'touch_image', '@INPUT@', '@OUTPUT@'])]
  eglstream_bench_deps += [cuda_dep, gmodule_dep]
endif

bench_programs += executable('bench-eglstream', eglstream_bench_sources,
  dependencies: eglstream_bench_deps)
