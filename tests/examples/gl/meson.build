if not have_gl
  subdir_done()
endif

gl_example_deps = [gst_app_dep, gst_video_dep, gl_deps]
foreach name : ['gstreamer-gl-egl-1.0', 'egl', 'x11']
  dep = dependency(name, include_type: 'system', required: false)
  if not dep.found()
    subdir_done()
  endif
  gl_example_deps += dep
endforeach

executable('gl-app-context', 'gl-app-context.c', dependencies: gl_example_deps)
