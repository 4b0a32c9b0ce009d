/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Moves one frame between planes and textures, converting and resizing it on
 * the way: with CUDA where that can share the textures, else with the CPU
 * through a pixel buffer. */

#pragma once

#include <gst/surface/element/gstsurfaceinput.h>
#include <kernels/ops/yuv-to-rgba.h>

#include "gstsurfaceglpixelbuffer.h"

G_BEGIN_DECLS

/* Zero it to begin with. */
typedef struct
{
  gboolean interlaced; /* set for each frame: it has two fields, row by row */
  gboolean converts;
  gboolean zero_copy; /* the way that the last frame took */

  /*< private >*/
  GstSurfaceDevice *cpu;
  GstSurfaceGLPixelBuffer pixel_buffer;

  YuvToRgbaParams conversion;
  GstVideoInfo between_info;
  GstSurface *between; /* the frame between the conversion and the textures */
} GstSurfaceGLTransfer;

gboolean gst_surface_gl_transfer_configure (GstSurfaceGLTransfer *transfer,
    const GstVideoInfo *in, const GstVideoInfo *out, gboolean to_gl,
    GError **error);

gboolean gst_surface_gl_transfer_to_gl (GstSurfaceGLTransfer *transfer,
    GstSurfaceDevice *device, GstSurfaceInput *input, GstSurfaceFrame *in,
    const GstSurfaceGLFrame *out, GError **error);

gboolean gst_surface_gl_transfer_from_gl (GstSurfaceGLTransfer *transfer,
    GstSurfaceDevice *device, const GstSurfaceGLFrame *in,
    const GstSurfaceFrame *out, GError **error);

void gst_surface_gl_transfer_clear (GstSurfaceGLTransfer *transfer);

G_END_DECLS
