/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/surface/device/gstsurfacedevice.h>

GstSurfaceDevice *gst_surface_opencl_device_open (gint index, GError **error);
