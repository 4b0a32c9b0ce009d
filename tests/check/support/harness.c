/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "harness.h"

#include <gst/app/gstappsink.h>
#include <gst/surface/device/gstsurfacedevice.h>

#define PATIENCE (60 * GST_SECOND)
#define FRAME_DURATION (GST_SECOND / 30)

static void
set_backend (const GValue *item, gpointer data)
{
  GObject *element = g_value_get_object (item);
  GParamSpec *pspec = g_object_class_find_property (
      G_OBJECT_GET_CLASS (element), "backend");
  GstSurfaceBackend backend;

  if (!pspec || pspec->value_type != GST_TYPE_SURFACE_BACKEND)
    return;

  g_object_get (element, "backend", &backend, NULL);
  if (backend == GST_SURFACE_BACKEND_AUTO)
    gst_util_set_object_arg (element, "backend", test_backend);
}

/* A description that says backend=auto anywhere is taken as it is. */
static void
set_backends (GstElement *bin, const gchar *description)
{
  g_autoptr (GstIterator) elements = gst_bin_iterate_recurse (GST_BIN (bin));

  if (!strstr (description, "backend=auto"))
    gst_iterator_foreach (elements, set_backend, NULL);
}

GstHarness *
test_harness_new (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (GstBus) bus = gst_bus_new ();
  g_autoptr (GstElement) bin = NULL;
  va_list args;

  va_start (args, format);
  description = g_strdup_vprintf (format, args);
  va_end (args);

  bin = gst_parse_bin_from_description_full (
      description, TRUE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless (bin != NULL, "%s: %s", description, error ? error->message : "");
  gst_object_ref_sink (bin);
  set_backends (bin, description);
  gst_element_set_bus (bin, bus);

  return gst_harness_new_with_element (bin, "sink", "src");
}

void
test_harness_free (GstHarness *h)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (h->element);

  /* Queued messages would keep the elements, and so the bus, alive. */
  if (bus)
    gst_bus_set_flushing (bus, TRUE);
  gst_harness_teardown (h);
}

void
test_harness_allow_video_meta (GstHarness *h)
{
  gst_harness_add_propose_allocation_meta (h, GST_VIDEO_META_API_TYPE, NULL);
}

void
test_harness_set_caps_for (GstHarness *h, const TestPicture *picture)
{
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (h->srcpad);
  g_autoptr (GstCaps) caps = test_picture_caps (picture);
  GstSegment segment;

  if (current && gst_caps_is_equal (current, caps))
    return;

  /* Not gst_harness_set_src_caps(), which asserts that they are accepted. */
  gst_pad_push_event (h->srcpad, gst_event_new_caps (caps));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (!current)
    gst_pad_push_event (h->srcpad, gst_event_new_segment (&segment));
}

GstFlowReturn
test_harness_push (
    GstHarness *h, const TestPicture *picture, const TestPacking *packing)
{
  GstBuffer *buffer = test_picture_to_buffer (picture, packing);
  GstClockTime last = gst_harness_get_last_pushed_timestamp (h);

  test_harness_set_caps_for (h, picture);
  GST_BUFFER_PTS (buffer) =
      GST_CLOCK_TIME_IS_VALID (last) ? last + FRAME_DURATION : 0;
  GST_BUFFER_DURATION (buffer) = FRAME_DURATION;
  return gst_harness_push (h, buffer);
}

TestPicture *
test_harness_read (GstHarness *h, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);

  return test_picture_new_from_buffer (buffer, caps);
}

TestPicture *
test_harness_pull (GstHarness *h)
{
  g_autoptr (GstBuffer) buffer = gst_harness_pull (h);

  return test_harness_read (h, buffer);
}

static gchar *
describe (GstMessage *message)
{
  g_autoptr (GError) error = NULL;

  if (!message)
    return g_strdup ("no message");
  gst_structure_get (gst_message_get_structure (message), "gerror",
      G_TYPE_ERROR, &error, NULL);
  return g_strdup (error ? error->message : GST_MESSAGE_TYPE_NAME (message));
}

TestPicture *
test_harness_process (
    GstHarness *h, const TestPicture *picture, const TestPacking *packing)
{
  GstFlowReturn ret = test_harness_push (h, picture, packing);

  if (ret != GST_FLOW_OK) {
    test_expect_no_message (h->element, GST_MESSAGE_ERROR);
    fail ("the push gave %s", gst_flow_get_name (ret));
  }
  return test_harness_pull (h);
}

GstElement *
test_pipeline_new (const gchar *format, ...)
{
  g_autofree gchar *description = NULL;
  g_autoptr (GError) error = NULL;
  GstElement *pipeline;
  va_list args;

  va_start (args, format);
  description = g_strdup_vprintf (format, args);
  va_end (args);

  pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  fail_unless (
      pipeline != NULL, "%s: %s", description, error ? error->message : "");
  set_backends (pipeline, description);
  return gst_object_ref_sink (pipeline);
}

void
test_pipeline_run (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = NULL;
  g_autofree gchar *text = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      bus, 3 * PATIENCE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  text = message && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS ?
      NULL :
      describe (message);
  fail_unless (text == NULL, "the pipeline did not finish: %s", text);
}

void
test_pipeline_free (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  gst_object_unref (pipeline);
}

GstElement *
test_child (GstElement *bin, const gchar *name)
{
  GstElement *child = gst_bin_get_by_name (GST_BIN (bin), name);

  fail_unless (child != NULL, "there is no element called %s", name);
  gst_object_unref (child);
  return child;
}

TestPicture *
test_pipeline_pull (GstElement *pipeline, const gchar *name)
{
  GstAppSink *sink = GST_APP_SINK (test_child (pipeline, name));
  g_autoptr (GstSample) sample = NULL;

  for (GstClockTime waited = 0; !sample && waited < PATIENCE;
       waited += GST_SECOND) {
    sample = gst_app_sink_try_pull_sample (sink, GST_SECOND);
    if (!sample)
      test_expect_no_message (pipeline, GST_MESSAGE_ERROR);
    if (!sample && gst_app_sink_is_eos (sink))
      return NULL;
  }
  fail_unless (sample != NULL, "%s got no frame", name);
  return test_picture_new_from_buffer (
      gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
}

void
test_expect_message (
    GstElement *element, GstMessageType type, const gchar *part, ...)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
      bus, PATIENCE, type);
  g_autofree gchar *text = describe (message);
  const gchar *missing = NULL;
  va_list args;

  va_start (args, part);
  for (; part; part = va_arg (args, const gchar *))
    missing = strstr (text, part) ? missing : part;
  va_end (args);
  fail_unless (message && !missing, "expected '%s' in: %s", missing, text);
}

void
test_expect_no_message (GstElement *element, GstMessageType types)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (element);
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (bus, types);
  g_autofree gchar *text = describe (message);

  fail_unless (message == NULL, "unexpected message: %s", text);
}

gchar *
test_run_again (const gchar *wrapper, const gchar *name)
{
  g_autofree gchar *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree gchar *command = g_strdup_printf (
      "env CK_FORK=no GST_CHECKS=%s %s '%s' %s", name, wrapper, program,
      test_backend);
  g_autofree gchar *passed = g_strdup_printf (
      "ok 1 - %s [%s]\n", name, test_backend);
  g_autofree gchar *out = NULL;
  g_autofree gchar *err = NULL;
  gint status;

  fail_unless (g_spawn_command_line_sync (command, &out, &err, &status, NULL));
  fail_unless (status == 0 && strstr (out, passed), "%s:\n%.1500s%.1500s",
      command, out, err);
  return g_strconcat (out, err, NULL);
}
