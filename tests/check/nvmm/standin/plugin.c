/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings the stand-in into another program, by --gst-plugin-load. */

#include "config.h"

#include "standin.h"

static gboolean
plugin_init (GstPlugin *plugin)
{
  stand_in_set_up (&(StandInSetup){ .failing = g_getenv ("STAND_IN_FAILING") });
  return stand_in_register_element (plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, nvmmstandin,
    "A stand-in for NVIDIA's elements", plugin_init, VERSION, GST_LICENSE,
    GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
