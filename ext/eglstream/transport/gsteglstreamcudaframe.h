/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between the driver's description of a frame, and surfaces. */

#pragma once

#include "gsteglstreamdriver.h"

G_BEGIN_DECLS

/* Describes a frame of @info whose planes, which have one pitch, are at
 * @planes. */
CUeglFrame gst_egl_stream_cuda_frame_describe (
    const GstVideoInfo *info, const GstSurfaceAddress *planes);

/* The height that a stream has for frames of @info. */
guint gst_egl_stream_cuda_frame_get_height (const GstVideoInfo *info);

/* The format, size and colorimetry of an acquired frame. */
gboolean gst_egl_stream_cuda_frame_get_info (
    const CUeglFrame *frame, GstVideoInfo *info, GError **error);

/* Whether the frame is not plain rows in one of our formats, and so cannot be
 * wrapped. GL producers give such frames. */
gboolean gst_egl_stream_cuda_frame_needs_copy (const CUeglFrame *frame);

/* Checks that the rows of an @info frame are there. The device's context must
 * be current, here and below. */
gboolean gst_egl_stream_cuda_frame_check (
    const CUeglFrame *frame, const GstVideoInfo *info, GError **error);

/* A buffer around the frame, which calls @done when nothing uses it. */
GstBuffer *gst_egl_stream_cuda_frame_wrap (const CUeglFrame *frame,
    const GstVideoInfo *info, GstSurfaceDevice *device, gboolean writable,
    GDestroyNotify done, gpointer data);

/* Copies the frame to @surface. It has been read when @stream is idle. */
gboolean gst_egl_stream_cuda_frame_copy (const CUeglFrame *frame,
    gboolean bottom_up, GstSurface *surface, CUstream stream, GError **error);

G_END_DECLS
