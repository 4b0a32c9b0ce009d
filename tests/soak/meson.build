soak = executable('soak', 'soak.c',
  dependencies: [surface_dep, gst_app_dep, cuda_dep, sanitizer_dep])

# A short run, to keep it working; it proves little about memory.
if have_opencl and have_eglstream and have_gl
  test('soak', soak, args: ['--frames=1500'], suite: 'soak', env: test_env, depends: plugins,
    timeout: 900)
endif
