/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A format as data: all that a layout needs to know of it. Packed pixels and
 * tensors, which GStreamer's video formats cannot describe, are written out. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

typedef struct
{
  guint bits; /* from one sample to the next, with all its components */
  guint group; /* a row has a multiple of so many samples; 0 is 1 */
  guint x_shift, y_shift; /* the subsampling, as a power of two */
} GstSurfacePlaneFormat;

typedef struct
{
  guint n_planes;
  GstSurfacePlaneFormat planes[GST_VIDEO_MAX_PLANES];
} GstSurfaceFormat;

/* It has no planes unless the video is plain rows of pixels. */
static inline GstSurfaceFormat
gst_surface_format_from_video (const GstVideoFormatInfo *info)
{
  const guint irregular = GST_VIDEO_FORMAT_FLAG_COMPLEX |
      GST_VIDEO_FORMAT_FLAG_TILED | GST_VIDEO_FORMAT_FLAG_PALETTE;
  GstSurfaceFormat format = { 0 };

  if ((info->flags & irregular) || info->pixel_stride[0] == 0)
    return format;

  /* Backwards, so that a plane is described by its first component. */
  format.n_planes = info->n_planes;
  for (guint c = info->n_components; c-- > 0;)
    format.planes[info->plane[c]] = (GstSurfacePlaneFormat){
      8 * info->pixel_stride[c], info->n_planes == 1 ? 1u << info->w_sub[1] : 1,
      info->w_sub[c], info->h_sub[c]
    };
  return format;
}

G_END_DECLS
