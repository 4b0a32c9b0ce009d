case_sources = files('cases.c', 'constraints.c', 'surfaces.c')

test('kernels-simd', executable('kernels-simd', 'simd.c', 'cases.c', 'constraints.c',
    dependencies: [surface_dep, m_dep]),
  suite: 'cpu', protocol: 'tap', timeout: 900)

kernels_device = executable('kernels-device', 'device.c', case_sources,
  dependencies: check_support_dep)
foreach backend : test_backends
  test('kernels-device-' + backend, kernels_device, args: backend, suite: backend,
    protocol: 'tap', env: test_env, timeout: 900, priority: 1)
endforeach

test('embedding', find_program('embedding'), args: [embed.full_path(), cc.cmd_array()],
  suite: 'cpu', protocol: 'tap')
