kernel_test_deps = [kernel_deps['gray16'], kernel_deps['planes']]

test('kernels-simd', executable('kernels-simd', 'simd.c', 'cases.c', dependencies: kernel_test_deps),
  suite: 'cpu', protocol: 'tap', timeout: 900)

kernels_device = executable('kernels-device', 'device.c', 'cases.c',
  dependencies: [kernel_test_deps, check_support_dep])
foreach backend : test_backends
  test('kernels-device-' + backend, kernels_device, args: backend, suite: backend,
    protocol: 'tap', env: test_env, timeout: 900)
endforeach
