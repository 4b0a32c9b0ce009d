/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Whole pipelines on a device that is as late as it can be, and that fails.
 *
 * A chain takes the frames of frames.h and gives what assert_frame_is()
 * expects. It says backend=auto somewhere. The device is the lazy one when the
 * backend under test is the CPU, and otherwise that backend's. */

#pragma once

#include "faultydevice.h"
#include "frames.h"

/* Many frames, with no fault. */
void test_chain_without_faults (const gchar *chain);

/* Makes each operation fail in turn. Every frame that arrives must be right,
 * and the run must end in an error that names the fault, with nothing leaked.
 */
void test_chain_with_each_fault (const gchar *chain);

/* Waits for @pipeline to end, and asserts that it does so with an error just if
 * @device's fault, operation @failing, was fatal. Returns the EOS or the error.
 */
GstMessage *test_expect_end_for_fault (GstElement *pipeline,
    TestFaultyDevice *device, guint failing, GstClockTime timeout);
