opencl_option = get_option('opencl')
opencl_loader_dep = dependency(opencl_option.disabled() ? '' : 'OpenCL', required: false)
if not opencl_loader_dep.found()
  # Without its development package, the loader has only this name.
  opencl_loader_dep = cc.find_library(':libOpenCL.so.1', required: opencl_option)
endif

# The system's, or else those of the wrap file.
opencl_headers_dep = opencl_loader_dep
if opencl_loader_dep.found() and not cc.has_header('CL/cl.h', dependencies: opencl_loader_dep)
  opencl_headers_dep = dependency('OpenCL-Headers', allow_fallback: true, required: opencl_option)
endif

have_opencl = opencl_headers_dep.found()
opencl_dep = opencl_headers_dep
opencl_backend_sources = []

if have_opencl
  opencl_dep = declare_dependency(dependencies: [opencl_loader_dep, opencl_headers_dep],
    compile_args: '-DCL_TARGET_OPENCL_VERSION=120')
  opencl_backend_sources = files('gstsurfaceopencldevice.c', 'gstsurfaceopenclkernel.c')
endif

config.set('HAVE_OPENCL', have_opencl)
