/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Brings the stand-in into another program, by --gst-plugin-load. */

#include "config.h"

#include "standin.h"

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, nvmmstandin,
    "A stand-in for NVIDIA's elements", stand_in_register_element, VERSION,
    GST_LICENSE, GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
