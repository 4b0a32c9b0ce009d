nvmm_sources = files('gstnvmmkind.c', 'gstnvmmlibrary.c', 'gstnvmmpool.c', 'gstnvmmview.c')

# CUDA's EGL header includes EGL's own.
have_nvmm_cuda = have_cuda and cc.has_header('cudaEGLTypedefs.h', dependencies: cuda_dep)
if have_nvmm_cuda
  nvmm_sources += files('gstnvmmcuda.c')
endif
config.set('HAVE_NVMM_CUDA', have_nvmm_cuda)
summary('NVMM through CUDA', have_nvmm_cuda, section: 'Backends', bool_yn: true)

# The build needs no header of NVIDIA's, but holds our declarations against one.
nvmm_header_args = ['-isystem', '/usr/src/jetson_multimedia_api/include',
  '-isystem', '/opt/nvidia/deepstream/deepstream/sources/includes']
if cc.has_header('nvbufsurface.h', args: nvmm_header_args)
  later_abi = cc.has_header_symbol('nvbufsurface.h', 'NvBufSurfaceGetDeviceInfo',
    args: nvmm_header_args)
  static_library('nvmm-abi-check', 'gstnvmmabicheck.c',
    c_args: nvmm_header_args + ['-DLATER_ABI=@0@'.format(later_abi.to_int())])
endif
