# For every program that the tests run.
sanitizer_dep = declare_dependency()
if get_option('b_sanitize') == 'thread' or get_option('b_sanitize').contains('address')
  sanitizer_dep = declare_dependency(link_args: '-Wl,--export-dynamic', dependencies: gst_dep,
    sources: files('keep-libraries.c',
      get_option('b_sanitize') == 'thread' ? 'glib-annotations.c' : 'leak-scope.c'))
endif
