/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A device for tests. It has memory of its own, runs the CPU kernels, and does
 * nothing until somebody waits for it, so that a missing fence gives wrong
 * pixels every time. Any one of its operations can be made to fail. */

#pragma once

#include <gst/surface/gstsurfacedevice.h>

#define TEST_TYPE_LAZY_DEVICE (test_lazy_device_get_type ())
G_DECLARE_FINAL_TYPE (
    TestLazyDevice, test_lazy_device, TEST, LAZY_DEVICE, GstSurfaceDevice)

#define TEST_LAZY_DEVICE_FAULT "injected fault"

/* Operation number @failing, counted from 1, fails; 0 is none. */
TestLazyDevice *test_lazy_device_new (guint failing);

gboolean test_lazy_device_has_failed (TestLazyDevice *device);

/* Gives the device to the elements in @bin that have backend=auto. */
void test_lazy_device_offer (TestLazyDevice *device, GstElement *bin);
