nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
have_cuda_memory = false
cuda_absence = get_option('cuda').disabled() ? 'disabled' : 'the CUDA toolkit was not found'
cuda_architectures = []

# The toolkit's headers. Nothing links to the driver.
cuda_dep = dependency('', required: false)
cuda_backend_deps = []
cuda_backend_sources = files('gstsurfacecuda.c')

if have_cuda
  cuda_include_dir = import('fs').parent(import('fs').parent(nvcc.full_path())) / 'include'
  cuda_dep = declare_dependency(
    compile_args: cuda_include_dir == '/usr/include' ? [] : ['-isystem', cuda_include_dir])
  # cudaTypedefs.h, like cuGetProcAddress, came with CUDA 11.3.
  have_cuda = cc.has_header('cudaTypedefs.h', dependencies: cuda_dep,
    required: get_option('cuda'))
  cuda_absence = 'the CUDA toolkit is older than 11.3'
endif

if have_cuda
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  nvcc_args = ['-O3', '-I', meson.project_source_root()]
  foreach arch : get_option('cuda-architectures')
    if 'sm_' + arch in known
      if cuda_architectures.length() == 0
        nvcc_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(arch)
      endif
      nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
      cuda_architectures += arch
    endif
  endforeach
  if cuda_architectures.length() == 0
    error('nvcc knows none of the cuda-architectures; it has ' + ' '.join(known))
  endif
  if get_option('werror')
    nvcc_args += ['-Werror', 'all-warnings']
  endif

  cuda_backend_deps += cuda_dep
  cuda_backend_sources += files('gstsurfacecudadevice.c', 'gstsurfacecudaloader.c',
    'gstsurfacecudastream.c', 'gstsurfacenvrtc.c')
endif

gst_cuda_dep = dependency('gstreamer-cuda-1.0', version: gst_req, include_type: 'system',
  required: get_option('cuda-memory').require(have_cuda,
    error_message: 'cuda-memory needs the CUDA backend'))
if gst_cuda_dep.found()
  have_cuda_memory = true
  cuda_backend_deps += gst_cuda_dep.partial_dependency(compile_args: true, includes: true)
  cuda_backend_sources += files('gstsurfacecudamemory.c')
endif

config.set('HAVE_CUDA', have_cuda)
config.set('HAVE_CUDA_MEMORY', have_cuda_memory)
