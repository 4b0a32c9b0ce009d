/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A device for tests. It has memory of its own, runs the CPU kernels, and does
 * nothing until somebody waits for it, so that a missing fence gives wrong
 * pixels every time. */

#pragma once

#include <gst/surface/device/gstsurfacedevice.h>

#define TEST_TYPE_LAZY_DEVICE (test_lazy_device_get_type ())
G_DECLARE_FINAL_TYPE (
    TestLazyDevice, test_lazy_device, TEST, LAZY_DEVICE, GstSurfaceDevice)

GstSurfaceDevice *test_lazy_device_new (void);

/* A user's kernel does nothing here, and while @stalls it takes for ever. */
void test_lazy_device_stall (GstSurfaceDevice *device, gboolean stalls);
