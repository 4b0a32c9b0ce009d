/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanemergepad.h"
#include "gstplanemark.h"

/* How long to wait for a plane that is likely to come, but cannot be traced. */
#define GRACE G_TIME_SPAN_SECOND
/* How long to wait for one that is under way, before saying so. */
#define PATIENCE (5 * G_TIME_SPAN_SECOND)

G_DEFINE_TYPE (GstPlaneMergePad, gst_plane_merge_pad, GST_TYPE_AGGREGATOR_PAD);

void
gst_plane_merge_pad_reset (GstPlaneMergePad *self)
{
  gst_clear_buffer (&self->current);
  gst_clear_caps (&self->caps);
  gst_surface_input_clear (&self->input);
  g_atomic_int_set (&self->relation, GST_PLANE_RELATION_UNKNOWN);
  self->last_time = GST_CLOCK_STIME_NONE;
  self->silent_since = 0;
  self->warned_late = self->warned_lost = FALSE;
}

static GstFlowReturn
gst_plane_merge_pad_flush (GstAggregatorPad *pad, GstAggregator *aggregator)
{
  g_atomic_int_set (&GST_PLANE_MERGE_PAD (pad)->is_stale, TRUE);
  return GST_FLOW_OK;
}

static void
gst_plane_merge_pad_finalize (GObject *object)
{
  gst_plane_merge_pad_reset (GST_PLANE_MERGE_PAD (object));
  G_OBJECT_CLASS (gst_plane_merge_pad_parent_class)->finalize (object);
}

static void
gst_plane_merge_pad_class_init (GstPlaneMergePadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_plane_merge_pad_finalize;
  GST_AGGREGATOR_PAD_CLASS (klass)->flush = gst_plane_merge_pad_flush;
}

static void
gst_plane_merge_pad_init (GstPlaneMergePad *self)
{
  gst_plane_merge_pad_reset (self);
}

GstPlaneMergePads
gst_plane_merge_pads_get (gpointer element)
{
  GstPlaneMergePads pads = { { NULL } };

  GST_OBJECT_LOCK (element);
  for (GList *l = GST_ELEMENT (element)->sinkpads; l; l = l->next)
    pads.of[GST_PLANE_MERGE_PAD (l->data)->kind] = gst_object_ref (l->data);
  GST_OBJECT_UNLOCK (element);

  return pads;
}

void
gst_plane_merge_pads_clear (GstPlaneMergePads *pads)
{
  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++)
    gst_clear_object (&pads->of[kind]);
}

/* When @buffer begins to show, and for how long: GST_CLOCK_TIME_NONE if that is
 * not known. */
static GstClockTimeDiff
get_times (GstPlaneMergePad *pad, GstBuffer *buffer, GstClockTime *length)
{
  const GstSegment *segment = &pad->parent.segment;
  GstClockTime position = GST_BUFFER_PTS (buffer), time = 0;
  gint sign = 0;

  *length = GST_BUFFER_DURATION (buffer);
  GST_OBJECT_LOCK (pad);
  if (segment->format == GST_FORMAT_TIME &&
      GST_CLOCK_TIME_IS_VALID (position)) {
    if (GST_CLOCK_TIME_IS_VALID (*length)) {
      position += segment->rate < 0 ? *length : 0;
      *length = (GstClockTime) ((gdouble) *length / ABS (segment->rate));
    }
    sign = gst_segment_to_running_time_full (
        segment, GST_FORMAT_TIME, position, &time);
  }
  GST_OBJECT_UNLOCK (pad);

  return sign ? sign * (GstClockTimeDiff) time : GST_CLOCK_STIME_NONE;
}

GstClockTimeDiff
gst_plane_merge_pad_get_running_time (GstPlaneMergePad *pad, GstBuffer *buffer)
{
  GstClockTime length;

  return get_times (pad, buffer, &length);
}

/* Below, at or above 0 as @plane is before @head, within half a frame of it, or
 * after it. A frame is the shortest that either stream gives reason to assume.
 * Without timestamps, planes pair up in order. */
static gint
compare_times (GstPlaneMergePad *chroma, GstBuffer *plane,
    GstPlaneMergePad *luma, GstBuffer *head)
{
  GstClockTime frame, length;
  GstClockTimeDiff time = get_times (luma, head, &frame),
                   own = get_times (chroma, plane, &length), slack;

  if (!GST_CLOCK_STIME_IS_VALID (time) || !GST_CLOCK_STIME_IS_VALID (own))
    return 0;

  frame = MIN (frame, length);
  if (GST_CLOCK_STIME_IS_VALID (luma->last_time))
    frame = MIN (frame, (GstClockTime) ABS (time - luma->last_time));
  slack = GST_CLOCK_TIME_IS_VALID (frame) ? (GstClockTimeDiff) frame / 2 : 0;
  return (own - time > slack) - (time - own > slack);
}

static void
consume (GstPlaneMergePad *pad)
{
  g_autoptr (GstBuffer) buffer = gst_aggregator_pad_pop_buffer (&pad->parent);

  if (buffer && !gst_plane_is_gap (buffer)) {
    gst_buffer_replace (&pad->current, buffer);
    pad->silent_since = 0;
  }
}

/* Whether the wait for the next buffer on @pad has lasted @span. */
static gboolean
has_waited (GstPlaneMergePad *pad, GTimeSpan span)
{
  gint64 now = g_get_monotonic_time ();

  if (!pad->silent_since)
    pad->silent_since = now;
  return now - pad->silent_since >= span;
}

/* Posts @text, which has a %s for the name of @pad, unless it was @said. */
static void
warn_once (GstPlaneMergePad *pad, gboolean *said, const gchar *text)
{
  g_autoptr (GstElement) merge =
      *said ? NULL : gst_pad_get_parent_element (GST_PAD (pad));

  if (merge)
    GST_ELEMENT_WARNING (
        merge, STREAM, MUX, (text, GST_PAD_NAME (pad)), (NULL));
  *said = TRUE;
}

/* As behind a tee and two splitters, which add the plane to the stream's ID. A
 * stream that has not started yet may turn out to be one. */
static gboolean
may_be_of_one_stream (GstPlaneMergePad *a, GstPlaneMergePad *b)
{
  g_autofree gchar *first = gst_pad_get_stream_id (GST_PAD (a)),
                   *second = gst_pad_get_stream_id (GST_PAD (b));

  return first && g_str_has_suffix (first, "/y") &&
      (!second || strncmp (first, second, strlen (first) - 1) == 0);
}

/* How long to wait for the plane that goes with @sibling, on a @pad that has
 * nothing queued. */
static GstPlaneWait
expect (GstPlaneMergePad *pad, GstBuffer *sibling, GstPlaneRelation relation)
{
  if (relation == GST_PLANE_RELATION_STRANGER)
    return GST_PLANE_WAIT_DEADLINE;

  switch (gst_plane_mark_trace (GST_PAD (pad), sibling)) {
    case GST_PLANE_FATE_UNDER_WAY:
      if (has_waited (pad, PATIENCE))
        warn_once (pad, &pad->warned_late,
            "Still waiting for a plane that is held up on its way to %s. If an "
            "element there keeps frames back, every branch needs a queue");
      return GST_PLANE_WAIT_ARRIVAL;
    case GST_PLANE_FATE_GONE:
      /* Until a plane has arrived, the branch may be one that drops marks. */
      if (relation == GST_PLANE_RELATION_UNKNOWN)
        return has_waited (pad, GRACE) ? GST_PLANE_WAIT_NONE :
                                         GST_PLANE_WAIT_ARRIVAL;
      pad->silent_since = 0;
      return GST_PLANE_WAIT_NONE;
    case GST_PLANE_FATE_NOT_MADE:
      return GST_PLANE_WAIT_NONE;
    default:
      return GST_PLANE_WAIT_DEADLINE;
  }
}

static GstPlaneWait
expect_chroma (GstPlaneMergePad *self, GstPlaneMergePad *luma, GstBuffer *head)
{
  GstPlaneWait wait;
  gint order;

  if (gst_aggregator_pad_is_eos (&self->parent) || GST_PAD_IS_FLUSHING (self) ||
      !gst_pad_is_linked (GST_PAD (self)) ||
      (self->current && gst_plane_mark_compare (self->current, head, &order) &&
          order >= 0))
    return GST_PLANE_WAIT_NONE;

  wait = expect (self, head, g_atomic_int_get (&self->relation));
  return wait == GST_PLANE_WAIT_DEADLINE && may_be_of_one_stream (luma, self) &&
          !has_waited (self, GRACE) ?
      GST_PLANE_WAIT_ARRIVAL :
      wait;
}

GstPlaneWait
gst_plane_merge_pad_pair (
    GstPlaneMergePad *self, GstPlaneMergePad *luma, GstBuffer *head)
{
  gboolean is_frame = head && !gst_plane_is_gap (head);

  if (g_atomic_int_compare_and_exchange (&self->is_stale, TRUE, FALSE))
    gst_clear_buffer (&self->current);

  for (self->takes_head = FALSE;; consume (self)) {
    g_autoptr (GstBuffer) next = gst_aggregator_pad_peek_buffer (&self->parent);
    GstPlaneRelation relation = g_atomic_int_get (&self->relation);
    gint order = 1;

    if (!next && head && !is_frame)
      return relation == GST_PLANE_RELATION_SIBLING ||
              may_be_of_one_stream (luma, self) ?
          GST_PLANE_WAIT_NONE :
          expect_chroma (self, luma, head);
    if (!next)
      return head ? expect_chroma (self, luma, head) : GST_PLANE_WAIT_NONE;

    if (gst_plane_is_gap (next)) {
      /* Among siblings, the marks say what is missing. */
      if (relation == GST_PLANE_RELATION_SIBLING)
        order = -1;
      else if (head)
        order = compare_times (self, next, luma, head);
    } else if (is_frame) {
      gboolean is_sibling = gst_plane_mark_compare (next, head, &order);

      if (!is_sibling)
        order = compare_times (self, next, luma, head);
      g_atomic_int_set (&self->relation,
          is_sibling ? GST_PLANE_RELATION_SIBLING :
                       GST_PLANE_RELATION_STRANGER);
    } else {
      /* Chroma without luma would block the splitter, and so all later luma. */
      GstPlaneWait wait = expect (luma, next, relation);

      if (wait == GST_PLANE_WAIT_NONE)
        order = -1;
      else if (wait == GST_PLANE_WAIT_DEADLINE && head)
        order = compare_times (self, next, luma, head);
    }

    self->takes_head = order == 0;
    if (order >= 0)
      return GST_PLANE_WAIT_NONE;
  }
}

void
gst_plane_merge_pads_advance (const GstPlaneMergePads *pads, GstBuffer *head)
{
  GstPlaneMergePad *luma = pads->of[GST_PLANE_Y];
  gint order;

  luma->last_time = gst_plane_merge_pad_get_running_time (luma, head);
  consume (luma);

  FOR_EACH_PAD_FROM (GST_PLANE_U, pads, pad) {
    if (pad->takes_head)
      consume (pad);
    if (pad->current && gst_plane_mark_compare (pad->current, head, &order) &&
        order != 0)
      warn_once (pad, &pad->warned_lost,
          "A plane was dropped on its way to %s. Frames without their own "
          "chroma repeat the last that came");
  }
}
