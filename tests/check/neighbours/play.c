/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "play.h"

#include "support/harness.h"

#include <gst/app/gstappsink.h>

#define N_FRAMES 10
#define FPS 100
#define PERIOD (GST_SECOND / FPS)
#define N_LOOPS 3
#define FRAMES_BEFORE_SEEK 2
#define PATIENCE (60 * GST_SECOND)

typedef struct
{
  const Scenario *scenario;
  guint32 seed;
  /* The same pipeline, unless the chain has a |. */
  GstElement *first, *last;
  guint n_seeks;
} Player;

/* The source draws black, into whichever buffers it was offered. */
static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Player *player = data;
  GstBuffer *buffer = gst_buffer_make_writable (info->data);
  guint index = GST_BUFFER_OFFSET (buffer);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (TestPicture) noise = NULL;
  GstVideoInfo video;

  /* The num-buffers property would count on across a seek. */
  if (index >= N_FRAMES) {
    gst_buffer_unref (buffer);
    GST_PAD_PROBE_INFO_FLOW_RETURN (info) = GST_FLOW_EOS;
    return GST_PAD_PROBE_HANDLED;
  }

  info->data = buffer;
  if (player->scenario->gaps & 1u << index) {
    gst_pad_push_event (pad, gst_event_new_gap (index * PERIOD, PERIOD));
    return GST_PAD_PROBE_DROP;
  }

  fail_unless (gst_video_info_from_caps (&video, caps));
  noise = test_picture_new_random (GST_VIDEO_INFO_FORMAT (&video), video.width,
      video.height, player->seed + index);
  test_picture_write (noise, buffer);
  /* A live source adds the time that the pipeline took to start. */
  GST_BUFFER_PTS (buffer) = index * PERIOD;
  GST_BUFFER_DURATION (buffer) = MAX (player->scenario->stretch, 1) * PERIOD;
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
hide_latency (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;

  gst_query_set_latency (info->data, TRUE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

static void
build (Player *self, const gchar *takes, const gchar *chain)
{
  const Scenario *scenario = self->scenario;
  g_autofree gchar *text = g_strdup_printf (
      "videotestsrc name=source pattern=black is-live=%d "
      "! "
      "video/x-raw,%s,width=80,height=48,framerate=%d/1,pixel-aspect-ratio=1/1 "
      "! %s ! appsink name=out sync=false max-buffers=1 "
      "enable-last-sample=false",
      (scenario->traits & LIVE) != 0, takes, FPS, chain);
  g_auto (GStrv) parts = g_strsplit (text, " | ", 2);
  g_autoptr (GstPad) pad = NULL;

  self->first = test_pipeline_new ("%s", parts[0]);
  self->last = parts[1] ? test_pipeline_new ("%s", parts[1]) : self->first;

  pad = gst_element_get_static_pad (test_child (self->first, "source"), "src");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, paint, self, NULL);
  if (scenario->hides_latency)
    gst_pad_add_probe (
        pad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, hide_latency, NULL, NULL);
}

/* Sent to one sink, as a source takes a seek again for each that has no flush.
 */
static void
seek (Player *self, GstSeekFlags flags, guint start, guint stop)
{
  GstElement *target =
      self->first == self->last ? test_child (self->last, "out") : self->first;

  if (self->scenario->traits & LOOPS && ++self->n_seeks < N_LOOPS)
    flags |= GST_SEEK_FLAG_SEGMENT;
  fail_unless (gst_element_seek (target, self->scenario->rate, GST_FORMAT_TIME,
                   flags | GST_SEEK_FLAG_ACCURATE, GST_SEEK_TYPE_SET,
                   start * PERIOD, GST_SEEK_TYPE_SET, stop * PERIOD),
      "a seek was refused");
}

static gboolean
handle_messages (Player *self, GstElement *pipeline, GError **error)
{
  g_autoptr (GstMessage) message = gst_bus_pop_filtered (
      GST_ELEMENT_BUS (pipeline),
      GST_MESSAGE_ERROR | GST_MESSAGE_WARNING | GST_MESSAGE_SEGMENT_DONE);

  if (!message)
    return TRUE;
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_SEGMENT_DONE) {
    seek (self, 0, 2, N_FRAMES - 3);
    return TRUE;
  }

  gst_structure_get (
      gst_message_get_structure (message), "gerror", G_TYPE_ERROR, error, NULL);
  g_prefix_error (error, "%s from %s: ", GST_MESSAGE_TYPE_NAME (message),
      GST_MESSAGE_SRC_NAME (message));
  return FALSE;
}

static void
frame_clear (gpointer frame)
{
  test_picture_free (((Frame *) frame)->picture);
}

static void
record (GArray *frames, GstSample *sample)
{
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  Frame frame = {
    test_picture_new_from_buffer (buffer, gst_sample_get_caps (sample)),
    GST_BUFFER_PTS (buffer),
    GST_BUFFER_DURATION (buffer),
    gst_segment_to_running_time (gst_sample_get_segment (sample),
        GST_FORMAT_TIME, GST_BUFFER_PTS (buffer)),
  };

  g_array_append_val (frames, frame);
}

static gboolean
preroll (GstElement *pipeline)
{
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  return gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE) !=
      GST_STATE_CHANGE_FAILURE;
}

static gboolean
run (Player *self, GArray *frames, GError **error)
{
  GstAppSink *sink = GST_APP_SINK (test_child (self->last, "out"));
  Traits traits = self->scenario->traits;
  gboolean ended = FALSE;

  if (preroll (self->first) && traits & SEEKS) {
    seek (self, GST_SEEK_FLAG_FLUSH, 1, N_FRAMES - 1);
    /* A bin can stay paused if a seek meets its state change half done. */
    preroll (self->first);
  }
  gst_element_set_state (self->last, GST_STATE_PLAYING);
  gst_element_set_state (self->first, GST_STATE_PLAYING);

  while (handle_messages (self, self->first, error) &&
      handle_messages (self, self->last, error)) {
    g_autoptr (GstSample) sample = NULL;

    if (ended)
      return TRUE;

    sample = gst_app_sink_try_pull_sample (sink, 2 * GST_MSECOND);
    ended = !sample && gst_app_sink_is_eos (sink);
    if (!sample)
      continue;

    record (frames, sample);
    /* After a flush, appsink writes to its last sample. */
    g_clear_pointer (&sample, gst_sample_unref);
    if (traits & SEEKS_MIDWAY && frames->len == FRAMES_BEFORE_SEEK)
      seek (self, GST_SEEK_FLAG_FLUSH, 4, N_FRAMES - 1);
  }
  return FALSE;
}

static gboolean
report_hang (GstClock *clock, GstClockTime time, GstClockID id, gpointer what)
{
  g_printerr ("It hangs: %s\n", (const gchar *) what);
  abort ();
}

GArray *
play (const gchar *takes, const gchar *chain, const Scenario *scenario,
    guint32 seed, GError **error)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (Frame));
  g_autoptr (GstClock) clock = gst_system_clock_obtain ();
  GstClockID watchdog = gst_clock_new_single_shot_id (
      clock, gst_clock_get_time (clock) + PATIENCE);
  Player player = { scenario, seed };
  gboolean finished;

  g_array_set_clear_func (frames, frame_clear);
  gst_clock_id_wait_async (watchdog, report_hang,
      g_strdup_printf ("%s: %s ! %s", scenario->name, takes, chain), g_free);

  build (&player, takes, chain);
  finished = run (&player, frames, error);
  if (player.last != player.first)
    test_pipeline_free (player.last);
  test_pipeline_free (player.first);

  gst_clock_id_unschedule (watchdog);
  gst_clock_id_unref (watchdog);
  return finished ? g_steal_pointer (&frames) : NULL;
}
