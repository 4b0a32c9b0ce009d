/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Colour maps, as palettes for the conversion kernels. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef enum
{
  GST_GRAY16_COLORMAP_GRAY,
  GST_GRAY16_COLORMAP_IRON,
  GST_GRAY16_COLORMAP_INFERNO,
  GST_GRAY16_COLORMAP_VIRIDIS,
  GST_GRAY16_COLORMAP_TURBO
} GstGray16Colormap;

#define GST_TYPE_GRAY16_COLORMAP (gst_gray16_colormap_get_type ())
GType gst_gray16_colormap_get_type (void);

/* How many colours a palette for @info has. One more entry follows them, for
 * invalid samples, and is black. */
guint gst_gray16_palette_count_colors (const GstVideoInfo *info);
gsize gst_gray16_palette_get_size (const GstVideoInfo *info);

/* Writes the entries, in the depth, range and matrix of @info. */
void gst_gray16_palette_write (
    guint8 *data, GstGray16Colormap colormap, const GstVideoInfo *info);

G_END_DECLS
