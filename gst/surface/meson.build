surface_sources = files(
  'device/gstsurfacebatcher.c',
  'device/gstsurfacecpudevice.c',
  'device/gstsurfacedebug.c',
  'device/gstsurfacedevice.c',
  'device/gstsurfacegarbage.c',
  'device/gstsurfacehostblock.c',
  'device/gstsurfacelane.c',
  'device/gstsurfaceprogram.c',
  'device/gstsurfacequeue.c',
  'device/gstsurfacerelease.c',
  'device/gstsurfaceworkers.c',
  'element/gstsurfacebinding.c',
  'element/gstsurfacefilter.c',
  'element/gstsurfacefiltercaps.c',
  'element/gstsurfacefilterstate.c',
  'element/gstsurfacegeometry.c',
  'element/gstsurfaceimagefile.c',
  'element/gstsurfaceinput.c',
  'element/gstsurfacelegend.c',
  'element/gstsurfacemetadata.c',
  'element/gstsurfacenegotiation.c',
  'element/gstsurfaceoutput.c',
  'element/gstsurfacereadings.c',
  'element/gstsurfacesettings.c',
  'memory/gstsurface.c',
  'memory/gstsurfacecaps.c',
  'memory/gstsurfaceframe.c',
  'memory/gstsurfacehazards.c',
  'memory/gstsurfacekind.c',
  'memory/gstsurfacelayout.c',
  'memory/gstsurfacemean.c',
  'memory/gstsurfacememory.c',
  'memory/gstsurfacepool.c',
  'memory/gstsurfacerows.c',
  'memory/gstsurfacesamples.c',
  'memory/gstsurfacework.c',
)

version_script = custom_target(output: 'gstsurface.map', depfile: 'gstsurface.map.d',
  command: [find_program('../../tools/version-script'), meson.project_version(), '@OUTPUT@',
    '@DEPFILE@', meson.current_source_dir(), meson.project_source_root() / 'ext/cuda',
    meson.project_source_root() / 'kernels'])

surface_deps = [gst_dep, gst_base_dep, gst_video_dep]

surface_lib = shared_library('gstsurface-' + api_version,
  surface_sources, cuda_backend_sources, opencl_backend_sources, nvmm_sources,
  '../../ext/backends.c', '../../ext/kinds.c',
  link_whole: op_libraries,
  include_directories: root_inc,
  dependencies: [surface_deps, gmodule_dep, m_dep, cuda_backend_deps, opencl_dep],
  link_args: '-Wl,--version-script=' + version_script.full_path(),
  link_depends: version_script,
  # With no fuller version the file has the name that the loader asks for: a wheel holds no links.
  soversion: 0,
  install: true)

surface_dep = declare_dependency(link_with: surface_lib,
  include_directories: root_inc, dependencies: surface_deps)

install_headers('gstsurfacecuda.h', subdir: 'gstreamer-1.0/gst/surface')

import('pkgconfig').generate(name: 'gst-surface', filebase: 'gst-surface-' + api_version,
  description: 'Exchange CUDA frames with the gst-surface elements',
  libraries: ['-L${libdir}', '-lgstsurface-' + api_version],
  subdirs: 'gstreamer-1.0', requires: ['gstreamer-1.0', 'gstreamer-video-1.0'])
meson.override_dependency('gst-surface-' + api_version, surface_dep)
