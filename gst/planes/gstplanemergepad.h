/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* planemerge's sink pads, and which chroma goes with which luma. */

#pragma once

#include "gstplanes.h"

#include <gst/surface/element/gstsurfaceinput.h>

G_BEGIN_DECLS

#define GST_TYPE_PLANE_MERGE_PAD (gst_plane_merge_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstPlaneMergePad, gst_plane_merge_pad, GST,
    PLANE_MERGE_PAD, GstAggregatorPad)

/* Whether a chroma pad's last buffer had passed a splitter that luma had. */
typedef enum
{
  GST_PLANE_RELATION_UNKNOWN,
  GST_PLANE_RELATION_SIBLING,
  GST_PLANE_RELATION_STRANGER,
} GstPlaneRelation;

struct _GstPlaneMergePad
{
  GstAggregatorPad parent;

  GstPlaneKind kind;

  /* Atomic. */
  gint relation;
  gint is_stale; /* the current plane is from before a flush */
  gint wants_tick; /* see gstplaneticker.h */

  /* The aggregating thread's. */
  GstCaps *caps;
  GstSurfaceInput input;
  GstBuffer *current; /* the plane for the next frame */
  gboolean is_left_out; /* of the negotiated format */

  /*< private >*/
  gboolean takes_head; /* the buffer that is queued is for the next frame */
  gint64 silent_since; /* when the wait for its next buffer began, or 0 */
  GstClockTimeDiff last_time; /* luma's: the running time of the last frame */
  gboolean warned_late, warned_lost;
};

/* The sink pads at one moment, by kind. */
typedef struct
{
  GstPlaneMergePad *of[GST_PLANE_N_KINDS];
} GstPlaneMergePads;

GstPlaneMergePads gst_plane_merge_pads_get (gpointer element);
void gst_plane_merge_pads_clear (GstPlaneMergePads *pads);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstPlaneMergePads, gst_plane_merge_pads_clear)

#define FOR_EACH_PAD_FROM(first, pads, pad)                        \
  for (GstPlaneMergePad *const *at = (pads)->of + (first), *(pad); \
       at < (pads)->of + GST_PLANE_N_KINDS; at++)                  \
    if (((pad) = *at))

void gst_plane_merge_pad_reset (GstPlaneMergePad *pad);

/* Negative before the segment, and GST_CLOCK_STIME_NONE if there is none. */
GstClockTimeDiff gst_plane_merge_pad_get_running_time (
    GstPlaneMergePad *pad, GstBuffer *buffer);

/* The base class queues a gap event as a buffer with no memory. */
static inline gboolean
gst_plane_is_gap (GstBuffer *buffer)
{
  return gst_buffer_n_memory (buffer) == 0 &&
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP);
}

typedef enum
{
  GST_PLANE_WAIT_NONE,
  GST_PLANE_WAIT_DEADLINE, /* when live, no longer than the latency */
  GST_PLANE_WAIT_ARRIVAL,
} GstPlaneWait;

/* Finds the chroma for @head, the next buffer on @luma, and says how long to
 * wait for better. It can be repeated until the pads are advanced. @head is
 * NULL if there is none, and then only chroma whose luma is lost is consumed.
 */
GstPlaneWait gst_plane_merge_pad_pair (
    GstPlaneMergePad *chroma, GstPlaneMergePad *luma, GstBuffer *head);

/* Consumes @head and what was found for it, which become the current planes. */
void gst_plane_merge_pads_advance (
    const GstPlaneMergePads *pads, GstBuffer *head);

G_END_DECLS
