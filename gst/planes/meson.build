plugins += shared_module('gstsurfaceplanes',
  'gstplanemerge.c',
  'gstplanemergecaps.c',
  'gstplanes.c',
  'gstplanesplit.c',
  'plugin.c',
  dependencies: [surface_dep, kernel_deps['planes']], kwargs: plugin_kwargs)
