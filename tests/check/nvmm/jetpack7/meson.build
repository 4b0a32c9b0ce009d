abi = declare_dependency(compile_args: '-DLATER_ABI=1', dependencies: surface_dep)
stand_in_deps += {'jetpack7': declare_dependency(dependencies: abi,
  link_with: shared_library('nvbufsurface', stand_in_sources, soversion: '1.0.0',
    dependencies: [abi, cuda_dep, gmodule_dep]))}
