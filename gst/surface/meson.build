surface_sources = files(
  'device/gstsurfacecpudevice.c',
  'device/gstsurfacedebug.c',
  'device/gstsurfacedevice.c',
  'device/gstsurfacehostblock.c',
  'device/gstsurfaceprogram.c',
  'device/gstsurfacetimeline.c',
  'device/gstsurfaceworkers.c',
  'element/gstsurfacebinding.c',
  'element/gstsurfacefilter.c',
  'element/gstsurfaceinput.c',
  'element/gstsurfacemetadata.c',
  'element/gstsurfacenegotiation.c',
  'element/gstsurfaceoutput.c',
  'element/gstsurfacesettings.c',
  'memory/gstsurface.c',
  'memory/gstsurfacecaps.c',
  'memory/gstsurfaceframe.c',
  'memory/gstsurfacelayout.c',
  'memory/gstsurfacememory.c',
  'memory/gstsurfacepool.c',
  'memory/gstsurfacerows.c',
  'memory/gstsurfacework.c',
)

surface_deps = [gst_dep, gst_base_dep, gst_video_dep]

surface_lib = shared_library('gstsurface-' + api_version,
  surface_sources, cuda_backend_sources, opencl_backend_sources, '../../ext/backends.c',
  link_whole: op_libraries,
  include_directories: root_inc,
  dependencies: [surface_deps, gmodule_dep, cuda_backend_deps, opencl_dep],
  version: '0.1.0',
  install: true)

surface_dep = declare_dependency(link_with: surface_lib,
  include_directories: root_inc, dependencies: surface_deps)

install_headers('gstsurfacecuda.h', subdir: 'gstreamer-1.0/gst/surface')

import('pkgconfig').generate(name: 'gst-surface', filebase: 'gst-surface-' + api_version,
  description: 'Exchange CUDA frames with the gst-surface elements',
  libraries: ['-L${libdir}', '-lgstsurface-' + api_version],
  subdirs: 'gstreamer-1.0', requires: ['gstreamer-1.0', 'gstreamer-video-1.0'])
meson.override_dependency('gst-surface-' + api_version, surface_dep)
