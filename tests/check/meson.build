check_deps = [surface_dep, gst_check_dep, gst_app_dep, m_dep,
  dependency('gstreamer-controller-1.0', include_type: 'system')]
check_support_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: [check_deps, sanitizer_dep],
  link_with: static_library('checksupport',
    'support/faults.c', 'support/faultydevice.c', 'support/frames.c', 'support/harness.c',
    'support/layouts.c', 'support/lazydevice.c', 'support/picture.c', 'support/runner.c',
    dependencies: check_deps))

# It replaces functions of the libraries, so it is no part of the above.
faulty_calls_dep = declare_dependency(sources: 'support/faultycalls.c',
  link_args: '-Wl,--export-dynamic', dependencies: cc.find_library('dl', required: false))

# Each folder adds test programs, which run once for each backend.
check_programs = []
subdir('surface')
subdir('gray16')
subdir('overlay')
subdir('planes')
subdir('depth')
subdir('kernel')
subdir('eglstream')
subdir('gl')
subdir('v4l2')
subdir('nvmm')
subdir('compat')
subdir('neighbours')

# A driver takes long over each context, and OpenCL over each program that a process
# loads, so their tests share a process. Sanitizers look for leaks after each test,
# and these programs set a driver up before they load it.
forking_programs = ['surface-batches', 'surface-devices']
one_process_env = test_env
if get_option('b_sanitize') == 'none'
  one_process_env.set('CK_FORK', 'no')
endif

foreach program : check_programs
  foreach backend : test_backends
    forks = backend == 'cpu' or program.name() in forking_programs
    test(program.name() + '-' + backend, program, args: backend, suite: backend,
      protocol: 'tap', env: forks ? test_env : one_process_env, depends: plugins, timeout: 900)
  endforeach
endforeach
