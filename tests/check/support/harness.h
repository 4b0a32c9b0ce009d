/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GstHarness and pipelines, with a bus and the backend under test. In both,
 * each of our elements that names no backend is given test_backend, unless the
 * description says backend=auto. */

#pragma once

#include <gst/check/gstharness.h>

#include "picture.h"
#include "runner.h"

void test_harness_free (GstHarness *h);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstHarness, test_harness_free)

/* A playing harness around a launch line. Its sink supports GstVideoMeta only
 * after test_harness_allow_video_meta(). */
GstHarness *test_harness_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
void test_harness_allow_video_meta (GstHarness *h);

/* Sends the picture's caps if they are new. */
void test_harness_set_caps_for (GstHarness *h, const TestPicture *picture);

/* Sends caps if need be, then the picture, a 30th of a second after the last.
 */
GstFlowReturn test_harness_push (
    GstHarness *h, const TestPicture *picture, const TestPacking *packing);

TestPicture *test_harness_read (GstHarness *h, GstBuffer *buffer);
TestPicture *test_harness_pull (GstHarness *h);

/* Pushes, asserts that it worked, and pulls. */
TestPicture *test_harness_process (
    GstHarness *h, const TestPicture *picture, const TestPacking *packing);

/* A pipeline in the NULL state. */
GstElement *test_pipeline_new (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Plays to EOS, and fails on an error. The pipeline is left playing. */
void test_pipeline_run (GstElement *pipeline);

/* Stops and unreferences. */
typedef GstElement TestPipeline;
void test_pipeline_free (GstElement *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestPipeline, test_pipeline_free)

/* The child called @name, which @bin keeps alive. */
GstElement *test_child (GstElement *bin, const gchar *name);

/* The next frame from the appsink called @name, or NULL at EOS. */
TestPicture *test_pipeline_pull (GstElement *pipeline, const gchar *name);

/* Waits for the next error or warning on the bus of @element (a pipeline, or
 * h->element), and asserts that its text has each of the given parts. */
void test_expect_message (GstElement *element, GstMessageType type,
    const gchar *part, ...) G_GNUC_NULL_TERMINATED;
void test_expect_no_message (GstElement *element, GstMessageType types);

/* Runs one test of this program in a new process, after the words of @wrapper.
 * Returns all that it printed, and asserts that it passed. */
gchar *test_run_again (const gchar *wrapper, const gchar *name);
