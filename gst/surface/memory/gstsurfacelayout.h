/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the bytes of a frame lie. All stride arithmetic is here. */

#pragma once

#include "gstsurfaceformat.h"

G_BEGIN_DECLS

/* The most pixels a side. */
#define GST_SURFACE_MAX_SIZE 16384

typedef struct
{
  gsize offset;
  gsize pitch;
  gsize row_bytes;
  guint rows;
} GstSurfacePlaneLayout;

typedef struct
{
  GstVideoFormat format; /* UNKNOWN if it is none of GStreamer's */
  guint width, height; /* with interlace-mode=alternate, of one field */
  guint frame_height; /* as in the caps and the video meta */
  guint n_planes;
  GstSurfacePlaneLayout planes[GST_VIDEO_MAX_PLANES];
  gsize size;
  guint field_chroma; /* 1 if chroma has a row more than its component */
  gboolean scattered; /* what lies between the planes must not be touched */
} GstSurfaceLayout;

typedef struct
{
  guint pitch_align; /* pitches are multiples of this; 0 or 1 is tight */
  gboolean one_pitch; /* all planes share the widest pitch */
  GstVideoAlignment padding;
} GstSurfaceLayoutRules;

/* Says why frames of @info have no layout. The functions below need one. */
gboolean gst_surface_layout_check (const GstVideoInfo *info, GError **error);

/* The strides and offsets of @info: what a buffer without a meta has. */
void gst_surface_layout_init (
    GstSurfaceLayout *layout, const GstVideoInfo *info);

/* Interleaved fields have chroma rows of their own, so 4:2:0 needs an even
 * number of them. This adds the last where it is due and GStreamer's default
 * layout has room for it. The layouts of rules and of buffers come with it. */
void gst_surface_layout_add_field_chroma (
    GstSurfaceLayout *layout, const GstVideoInfo *info);

/* Planes one after the other, by @rules; NULL packs them tightly. */
void gst_surface_layout_init_with_rules (GstSurfaceLayout *layout,
    const GstVideoInfo *info, const GstSurfaceLayoutRules *rules);

/* The same for any format. */
void gst_surface_layout_init_with_format (GstSurfaceLayout *layout,
    const GstSurfaceFormat *format, guint width, guint height,
    const GstSurfaceLayoutRules *rules);

/* @rows of @row_bytes, whose pitch is a multiple of @pitch_align. */
void gst_surface_layout_init_bytes (
    GstSurfaceLayout *layout, gsize row_bytes, guint rows, guint pitch_align);

/* One row of @size bytes, for a kernel's tables and state. */
void gst_surface_layout_init_linear (GstSurfaceLayout *layout, gsize size);

/* The layout of the @info frame in @buffer, from its video and crop metas or
 * else from its size and @pitch (0 if not known). Fails unless every row lies
 * inside the buffer. Without a meta, layout->size is the size expected. */
gboolean gst_surface_layout_init_from_buffer (GstSurfaceLayout *layout,
    const GstVideoInfo *info, GstBuffer *buffer, guint pitch, GError **error);

/* Says why the planes, as @source gives them, do not fit in @size bytes. */
gboolean gst_surface_layout_fits (const GstSurfaceLayout *layout, gsize size,
    const gchar *source, GError **error);

/* Whether the crop meta of @buffer selects the @info frame from a larger one,
 * and so is applied by gst_surface_layout_init_from_buffer(). */
gboolean gst_surface_layout_applies_crop (
    const GstVideoInfo *info, GstBuffer *buffer);

/* Whether every row of every plane lies in the same place. */
gboolean gst_surface_layout_is_equal (
    const GstSurfaceLayout *a, const GstSurfaceLayout *b);

gboolean gst_surface_layout_has_padding (const GstSurfaceLayout *layout);

GstVideoMeta *gst_surface_layout_add_meta (
    const GstSurfaceLayout *layout, GstBuffer *buffer);

/* Finds the plane of @layout that contains all of @area, and the byte column
 * and row at which @area starts in it. */
gboolean gst_surface_layout_locate (const GstSurfaceLayout *layout,
    const GstSurfacePlaneLayout *area, guint *plane, gsize *x, guint *y);

/* Whether the rows of two fields alternate in @buffer. */
static inline gboolean
gst_surface_buffer_has_two_fields (GstBuffer *buffer, const GstVideoInfo *info)
{
  return info->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (info->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

/* Bytes from the first pixel to the end of the last. */
static inline gsize
gst_surface_plane_layout_extent (const GstSurfacePlaneLayout *plane)
{
  return plane->pitch * (plane->rows - 1) + plane->row_bytes;
}

G_END_DECLS
