/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The planes of any video buffer, checked and found: in surfaces, in
 * memory of another kind or in ordinary memory. */

#pragma once

#include "gstsurfacekind.h"

G_BEGIN_DECLS

/* Rows of bytes, in a surface or else at @data. */
typedef struct
{
  GstSurface *surface;
  guint index; /* which plane of the surface */
  gsize x; /* where in that plane, in bytes */
  guint y;

  guint8 *data;

  gsize pitch; /* on the host */
  gsize row_bytes;
  guint rows;
} GstSurfacePlane;

/* All of plane @index of @surface, which it does not reference. */
GstSurfacePlane gst_surface_get_plane (GstSurface *surface, guint index);

/* The part of @plane that starts at byte @x of row @y. */
GstSurfacePlane gst_surface_plane_crop (const GstSurfacePlane *plane, gsize x,
    guint y, gsize row_bytes, guint rows);

typedef struct
{
  GstBuffer *buffer; /* borrowed */
  GstSurfaceLayout layout; /* in the buffer */
  GstSurfacePlane planes[GST_VIDEO_MAX_PLANES];

  /*< private >*/
  GstSurface *imported; /* around memory of a kind */
  const GstSurfaceKind *kind;
  GstBuffer *staged;
  GstMapInfo maps[GST_VIDEO_MAX_PLANES];
} GstSurfaceFrame;

/* Moves no pixels. @pitch is for a buffer without a video meta; 0 if not known.
 * A zeroed frame, and one that failed to open, may be closed. */
gboolean gst_surface_frame_open (GstSurfaceFrame *frame, GstBuffer *buffer,
    const GstVideoInfo *info, guint pitch, GstMapFlags flags, GError **error);

/* The same for a @surface that @kind has made of @buffer. Takes the surface,
 * and fails if it is NULL. */
gboolean gst_surface_frame_open_imported (GstSurfaceFrame *frame,
    GstBuffer *buffer, const GstSurfaceKind *kind, GstSurface *surface);

/* Opens @rows of bytes for reading, as a frame of one plane and no video
 * format. @source names where their pitch comes from, should they not fit. */
gboolean gst_surface_frame_open_rows (GstSurfaceFrame *frame, GstBuffer *buffer,
    const GstSurfacePlaneLayout *rows, const gchar *source, GError **error);

/* Makes such a frame of the part of plane 0 that starts at byte @x of row @y.
 */
void gst_surface_frame_select (
    GstSurfaceFrame *frame, gsize x, guint y, gsize row_bytes, guint rows);

/* Planes have the rows of their components. This adds the one that the layout
 * may have beyond them: see gst_surface_layout_add_field_chroma(). */
void gst_surface_frame_add_field_chroma (GstSurfaceFrame *frame);

/* Call after enqueueing the last write to an output frame. */
gboolean gst_surface_frame_publish (GstSurfaceFrame *frame, GError **error);

/* Work on the frame may still be in flight: its memory outlives that. */
void gst_surface_frame_close (GstSurfaceFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstSurfaceFrame, gst_surface_frame_close)

/* Read-only memory that starts at plane @index of an input frame, and keeps its
 * buffer alive. No pixel moves. NULL if the memory cannot be mapped again. */
GstMemory *gst_surface_frame_view_plane (
    const GstSurfaceFrame *frame, guint index, GstElement *owner);

/* The device, other than the CPU, that has the pixels of @buffer, or NULL. */
GstSurfaceDevice *gst_surface_buffer_find_device (GstBuffer *buffer);

G_END_DECLS
