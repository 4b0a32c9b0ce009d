gst_gl_dep = dependency('gstreamer-gl-1.0', version: gst_req, include_type: 'system',
  required: get_option('gl'))
# The GL headers behind gstglfuncs.h.
gst_gl_prototypes_dep = dependency('gstreamer-gl-prototypes-1.0', version: gst_req,
  include_type: 'system', required: get_option('gl'))
have_gl = gst_gl_dep.found() and gst_gl_prototypes_dep.found()
if not have_gl
  subdir_done()
endif

gl_deps = [gst_gl_dep, gst_gl_prototypes_dep.partial_dependency(compile_args: true)]

gl_batch_sources = files('gstsurfaceglbatch.c', 'gstsurfaceglframe.c')
gl_sources = gl_batch_sources + files(
  'gstgltexturebridge.c',
  'gstsurfaceglcaps.c',
  'gstsurfaceglcontext.c',
  'gstsurfaceglpixelbuffer.c',
  'gstsurfacegltransfer.c',
)
texture_sources = files('../../kernels/texture/texture.c')

if have_cuda
  gl_sources += files('gstsurfaceglcuda.c')
  texture_fatbin = custom_target(input: '../../kernels/texture/texture.cu',
    output: 'texture.fatbin', depfile: 'texture.fatbin.d',
    command: [nvcc, nvcc_args, '-fatbin', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'])
  texture_sources += custom_target(input: texture_fatbin, output: 'texture-cuda.c',
    command: [embed, 'texture_cuda_image', '@INPUT@', '@OUTPUT@'])
endif

# GCC vectorises these loops only at -O3.
texture_kernels = static_library('texture-kernels', texture_sources,
  include_directories: root_inc, gnu_symbol_visibility: 'hidden', pic: true,
  override_options: get_option('optimization') == '2' ? ['optimization=3'] : [])

plugins += shared_module('gstsurfacegl', gl_sources, link_with: texture_kernels,
  dependencies: [surface_dep, gl_deps, cuda_dep, m_dep], kwargs: plugin_kwargs)
