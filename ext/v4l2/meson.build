have_v4l2 = cc.has_header('linux/videodev2.h', required: get_option('v4l2'))
if not have_v4l2
  subdir_done()
endif

v4l2_format_sources = files('gstcameraformat.c')
plugins += shared_module('gstsurfacev4l2', v4l2_format_sources,
  'gstcamera.c', 'gstcameraqueue.c', 'gstgray16v4l2src.c',
  dependencies: surface_dep, kwargs: plugin_kwargs)
