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

check_programs += executable('nvmm-missing', 'missing.c',
  dependencies: [check_support_dep, gmodule_dep])
