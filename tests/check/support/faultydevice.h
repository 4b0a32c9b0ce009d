/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A device for tests that hands all work to another, except for one operation,
 * which fails. */

#pragma once

#include <gst/surface/device/gstsurfacedevice.h>

#define TEST_TYPE_FAULTY_DEVICE (test_faulty_device_get_type ())
G_DECLARE_FINAL_TYPE (
    TestFaultyDevice, test_faulty_device, TEST, FAULTY_DEVICE, GstSurfaceDevice)

/* Part of the error's message. */
#define TEST_FAULT "injected fault"

typedef enum
{
  TEST_FAULT_NOT_REACHED,
  TEST_FAULT_HARMLESS, /* the library has a way round it */
  TEST_FAULT_FATAL
} TestFault;

/* Operation number @failing, counted from 1, fails; 0 is none. @real must have
 * memory of its own. */
TestFaultyDevice *test_faulty_device_new (
    GstSurfaceDevice *real, guint failing);

TestFault test_faulty_device_get_fault (TestFaultyDevice *device);

/* Gives the device to the elements in @bin that have backend=auto. */
void test_faulty_device_offer (TestFaultyDevice *device, GstElement *bin);

/* While @holds, a launch does not return, so that others pile up behind it. */
void test_faulty_device_hold (TestFaultyDevice *device, gboolean holds);
void test_faulty_device_wait_until_holding (TestFaultyDevice *device);

/* Every launch fails that has a call of this width. */
void test_faulty_device_refuse_width (TestFaultyDevice *device, guint width);
