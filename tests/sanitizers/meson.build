# For every program that the tests run.
sanitizer_dep = declare_dependency()
if get_option('b_sanitize') == 'thread' or get_option('b_sanitize').contains('address')
  sanitizer_sources = ['keep-libraries.c']
  if get_option('b_sanitize') == 'thread'
    sanitizer_sources += 'glib-annotations.c'
  else
    sanitizer_sources += ['leak-scope.c', have_opencl ? 'opencl-objects.c' : []]
  endif

  sanitizer_dep = declare_dependency(link_args: '-Wl,--export-dynamic', dependencies: gst_dep,
    link_whole: static_library('sanitizersupport', sanitizer_sources,
      dependencies: [gst_dep, opencl_dep]))
endif
