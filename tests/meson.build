gst_check_dep = dependency('gstreamer-check-1.0', version: gst_req,
  include_type: 'system', required: get_option('tests'))
gst_app_dep = dependency('gstreamer-app-1.0', version: gst_req,
  include_type: 'system', required: get_option('tests'))
have_tests = gst_check_dep.found() and gst_app_dep.found()
if not have_tests
  subdir_done()
endif

test_backends = ['cpu', 'opencl', 'cuda']
test_env = environment()
test_env.set('GST_PLUGIN_PATH_1_0', plugin_dirs)
test_env.set('GST_REGISTRY_1_0', meson.current_build_dir() / 'registry.bin')

# Linked into every test program.
sanitizer_dep = declare_dependency()
if get_option('b_sanitize') == 'thread'
  sanitizer_dep = declare_dependency(sources: files('sanitizers/glib-annotations.c'),
    link_args: '-Wl,--export-dynamic')
endif

subdir('check')
subdir('kernels')
subdir('examples')
subdir('benchmarks')
