/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gstplanes.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  return GST_ELEMENT_REGISTER (planesplit, plugin) &&
      GST_ELEMENT_REGISTER (planemerge, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, surfaceplanes,
    "Splitting and merging the planes of YUV video", plugin_init, VERSION,
    GST_LICENSE, GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
