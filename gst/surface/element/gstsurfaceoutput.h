/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What an element keeps for a source pad: the outcome of the allocation query,
 * and the pool that its frames come from. */

#pragma once

#include "gstsurfacebinding.h"
#include <gst/surface/memory/gstsurfaceframe.h>

G_BEGIN_DECLS

/* Zero it to begin with. */
typedef struct
{
  GstVideoInfo info;
  gboolean video_meta; /* the peer takes any layout */
  const GstSurfaceKind *kind; /* of the memory that the caps name */
  guint peer_min_buffers;

  /* Set, with @info, by an element whose caps are not video: its one plane. */
  GstSurfaceLayout array;

  /*< private >*/
  gboolean padded; /* the peer asked for a GstVideoAlignment */
  GMutex lock;
  GstBufferPool *pool;
  gboolean flushing;
} GstSurfaceOutput;

/* Chooses and configures a pool for the binding's device from downstream's
 * answer to @query, and makes it the query's first. */
gboolean gst_surface_output_decide (GstSurfaceOutput *output,
    GstSurfaceBinding *binding, GstQuery *query, GError **error);

/* For elements with no base class to do it: asks the peer of @pad, then
 * decides. */
gboolean gst_surface_output_negotiate (GstSurfaceOutput *output,
    GstSurfaceBinding *binding, GstPad *pad, GstCaps *caps, GError **error);

GstFlowReturn gst_surface_output_acquire (
    GstSurfaceOutput *output, GstBuffer **buffer);

/* Opens a buffer that was acquired, for writing. */
gboolean gst_surface_output_open (GstSurfaceOutput *output, GstBuffer *buffer,
    GstSurfaceFrame *frame, GError **error);

/* Wakes a blocked acquire. Call it, from any thread, for flush events and
 * before going from PAUSED to READY. */
void gst_surface_output_set_flushing (
    GstSurfaceOutput *output, gboolean flushing);

/* Whether the peer can take plain memory that has @layout and a meta for it. */
gboolean gst_surface_output_accepts (
    const GstSurfaceOutput *output, const GstSurfaceLayout *layout);

/* One plane of @frame as the output's only one, as
 * gst_surface_frame_view_plane() gives it, or NULL if that needs a copy. */
GstBuffer *gst_surface_output_view (GstSurfaceOutput *output,
    const GstSurfaceFrame *frame, guint index, GstElement *owner);

/* The pixels of @frame in a buffer that the peer can take, or NULL if that
 * needs a copy. It is the frame's own buffer, or one with no metadata. */
GstBuffer *gst_surface_output_share (
    GstSurfaceOutput *output, const GstSurfaceFrame *frame);

/* Drops the pool, and ends flushing. */
void gst_surface_output_clear (GstSurfaceOutput *output);

G_END_DECLS
