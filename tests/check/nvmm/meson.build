# The stand-in has the real library's soname, so a program that links it gets it from dlopen().
stand_in_sources = files('standin/element.c', 'standin/library.c')
stand_in_sources += have_nvmm_cuda ? files('standin/egl.c', 'standin/gpu.c') : files('standin/nogpu.c')
stand_in_deps = {}

subdir('jetpack6')
subdir('jetpack7')

foreach jetpack, stand_in : stand_in_deps
  check_programs += executable('nvmm-' + jetpack, 'nvmm.c', 'common.c',
    dependencies: [check_support_dep, stand_in, cuda_dep])
endforeach

stand_in_plugin = shared_module('gstnvmmstandin', 'standin/plugin.c',
  dependencies: stand_in_deps['jetpack7'])
check_programs += executable('nvmm-tool', 'tool.c',
  c_args: ['-DSTAND_IN_PLUGIN="@0@"'.format(stand_in_plugin.full_path()),
    '-DINFO_TOOL="@0@"'.format(gst_surface_info.full_path())],
  link_depends: [stand_in_plugin, gst_surface_info], dependencies: check_support_dep)

check_programs += executable('nvmm-missing', 'missing.c',
  dependencies: [check_support_dep, gmodule_dep])
