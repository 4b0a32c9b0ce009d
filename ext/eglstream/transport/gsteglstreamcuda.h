/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The eglstream transport's calls for a stream that the application made. The
 * rest are those of gst_egl_stream_cuda_ops.
 *
 * There is no socket to say what the other end has done, and nothing cancels a
 * wait in the driver, so both ends poll the stream's state and make only calls
 * that will not block. */

#pragma once

#include "gsteglstreamdriver.h"
#include "gsteglstreamendpoint.h"
#include "gsteglstreamtransport.h"

G_BEGIN_DECLS

/* Between polls: when a frame is held up meanwhile, and when none is. */
#define GST_EGL_STREAM_APP_BUSY_US 200
#define GST_EGL_STREAM_APP_IDLE_US 5000

EGLint gst_egl_stream_app_get_state (const GstEglStreamRoute *route);
gboolean gst_egl_stream_app_check_unused (
    const GstEglStreamRoute *route, gboolean may_have_consumer, GError **error);

/* A link that does not own its stream. A consumer's has no params->info. */
GstEglStreamLink *gst_egl_stream_cuda_link_new (
    const GstEglStreamLinkParams *params, EGLDisplay display,
    EGLStreamKHR stream, GError **error);

gboolean gst_egl_stream_cuda_link_connect_consumer (
    GstEglStreamLink *link, GError **error);

/* The surface of a frame that has come back, or NULL after about a millisecond.
 */
GstSurface *gst_egl_stream_cuda_link_take_back (GstEglStreamLink *link);

/* Like acquire(), for a frame of any format, which goes to @info. */
GstBuffer *gst_egl_stream_cuda_link_acquire_any (GstEglStreamLink *link,
    guint slot, GstVideoInfo *info, GDestroyNotify done, gpointer data,
    GError **error);

G_END_DECLS
