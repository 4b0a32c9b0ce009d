foreach name : ['batches', 'errors', 'faults', 'filter', 'garbage', 'imagefile',
    'negotiation', 'pools', 'reference', 'stress', 'upload']
  check_programs += executable('surface-' + name, name + '.c',
    dependencies: check_support_dep)
endforeach

check_programs += executable('surface-devices', 'devices.c',
  c_args: ['-DOLD_DRIVER_FOLDER="@0@"'.format(meson.current_build_dir()),
    '-DINFO_TOOL="@0@"'.format(gst_surface_info.full_path())],
  dependencies: [check_support_dep, gmodule_dep])

if have_cuda
  shared_library('cuda', 'olddriver.c', soversion: 1, override_options: ['b_sanitize=none'])
  check_programs += executable('surface-cuda', 'cuda.c', 'h264.c',
    dependencies: [check_support_dep, cuda_dep, gmodule_dep])
endif
