/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What goes with a frame from input to output. */

#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

/* Copies flags, timestamps and the metas that still hold from @src, a buffer
 * with @src_info caps, to @dst, which has other memory and @dst_info caps. */
void gst_surface_buffer_copy_metadata (GstBuffer *dst,
    const GstVideoInfo *dst_info, GstBuffer *src, const GstVideoInfo *src_info);

G_END_DECLS
