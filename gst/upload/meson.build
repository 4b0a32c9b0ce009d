plugins += shared_module('gstsurfaceupload', 'gstsurfaceupload.c',
  dependencies: surface_dep, kwargs: plugin_kwargs)
