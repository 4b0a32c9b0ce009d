plugins += shared_module('gstsurfacegray16',
  'gstgray16convert.c',
  'gstgray16mapper.c',
  'gstgray16palette.c',
  'gstgray16reporter.c',
  'gstgray16settings.c',
  'gstgray16unpack.c',
  'plugin.c',
  dependencies: [surface_dep, m_dep], kwargs: plugin_kwargs)
