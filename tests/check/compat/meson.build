# What this configuration leaves out, as words that lines of the list have.
compat_absent = []
if not have_gl
  compat_absent += 'gltexturebridge'
endif
if not have_eglstream
  compat_absent += ['eglstreamsink', 'eglstreamsrc']
endif
if not have_overlay
  compat_absent += 'gray16overlay'
endif
if not have_v4l2
  compat_absent += 'gray16v4l2src'
endif
if not have_cuda_memory
  compat_absent += 'memory:CUDAMemory'
endif

compat_args = '-DRELEASE_DIR="@0@"'.format(meson.current_source_dir() / '0.1.0')
compat_facts = static_library('compatfacts', 'facts.c', dependencies: gst_dep)

executable('compat-describe', 'describe.c', link_with: compat_facts, dependencies: gst_dep)
check_programs += executable('compat-interface', 'interface.c', link_with: compat_facts,
  c_args: ['-DRELEASES_DIR="@0@"'.format(meson.current_source_dir()),
    '-DABSENT="@0@"'.format(' '.join(compat_absent))],
  dependencies: check_support_dep)
check_programs += executable('compat-files', 'files.c', c_args: compat_args,
  dependencies: check_support_dep)
if have_eglstream
  check_programs += executable('compat-exchange', 'exchange.c', c_args: compat_args,
    link_with: eglstream_ends, dependencies: eglstream_check_deps)
endif
