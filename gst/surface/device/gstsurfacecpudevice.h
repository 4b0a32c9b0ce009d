/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "gstsurfacedevice.h"

GstSurfaceDevice *gst_surface_cpu_device_open (gint index, GError **error);
