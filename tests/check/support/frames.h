/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Numbered frames, for tests of the library that go through gray16convert. */

#pragma once

#include "harness.h"

#include <gst/surface/memory/gstsurface.h>

/* With these caps behind it, gray16convert keeps each sample's high byte. */
#define FULL_RANGE "capsfilter caps=video/x-raw,colorimetry=1:3:5:1"

/* GRAY16 whose high bytes are @index + x + 3 y. */
TestPicture *frame_new (guint width, guint height, guint index);

/* @out has that in its first component, and neutral chroma. */
void assert_frame_is (const TestPicture *out, guint index);
void assert_buffer_is (GstHarness *h, GstBuffer *buffer, guint index);

void push_frame (GstHarness *h, guint width, guint height, guint index);

/* The pool that the harness's element offers, active and with @count buffers.
 */
GstBufferPool *take_offered_pool (
    GstHarness *h, const TestPicture *picture, guint count);

/* Makes the harness's sink ask for at most @max buffers. */
void limit_output_pool (GstHarness *h, guint max);

GstSurfaceCounters get_counters (void);

/* Asserts that surfaces come to take @live_bytes, and @object to have
 * @references. A streaming thread may let go of its element a moment after the
 * pipeline has stopped. */
void expect_released (gsize live_bytes, gpointer object, guint references);
