opencl_loader_dep = dependency('OpenCL', required: get_option('opencl'))
have_opencl = opencl_loader_dep.found()
opencl_dep = opencl_loader_dep
opencl_backend_sources = []

if have_opencl
  opencl_dep = declare_dependency(dependencies: opencl_loader_dep,
    compile_args: '-DCL_TARGET_OPENCL_VERSION=120')
  opencl_backend_sources = files('gstsurfaceopencldevice.c', 'gstsurfaceopenclkernel.c')
endif

config.set('HAVE_OPENCL', have_opencl)
