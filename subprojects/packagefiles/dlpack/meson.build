project('dlpack', version: '1.1', license: 'Apache-2.0')

meson.override_dependency('dlpack',
  declare_dependency(include_directories: include_directories('include', is_system: true)))
