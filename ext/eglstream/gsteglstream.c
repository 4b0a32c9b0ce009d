/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gsteglstream.h"

GST_DEBUG_CATEGORY (gst_egl_stream_debug);

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_egl_stream_debug, "eglstream", 0,
      "Sessions and transports of eglstreamsink and eglstreamsrc");

  return GST_ELEMENT_REGISTER (eglstreamsink, plugin) &&
      GST_ELEMENT_REGISTER (eglstreamsrc, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, surfaceeglstream,
    "Shares video frames between processes and applications", plugin_init,
    VERSION, GST_LICENSE, GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
