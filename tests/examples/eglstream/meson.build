if not have_eglstream_driver
  subdir_done()
endif

example_egl_dep = dependency('egl', required: false)
example_gles_dep = dependency('glesv2', required: false)
if not example_egl_dep.found() or not example_gles_dep.found()
  subdir_done()
endif

example_deps = [gst_app_dep, gst_video_dep, cuda_dep, example_egl_dep, example_gles_dep,
  cc.find_library('dl', required: false), m_dep]
example_common = static_library('eglstreamexample', 'common.c', 'pipeline.c',
  dependencies: example_deps)

# Each checks its pixels, and exits with 77 where there is no EGLStream.
foreach name : ['cuda-producer', 'cuda-consumer', 'gl-producer', 'gl-consumer']
  test('eglstream-' + name,
    executable('eglstream-' + name, name + '.c', link_with: example_common,
      dependencies: example_deps),
    suite: 'cuda', env: test_env, depends: plugins)
endforeach
