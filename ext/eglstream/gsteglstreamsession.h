/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The threads that talk to the other end. */

#pragma once

#include "gsteglstreamhub.h"
#include "gsteglstreaminbox.h"

G_BEGIN_DECLS

/* Accepts consumers at the route's socket, and gives each an outlet. */
typedef struct _GstEglStreamServer GstEglStreamServer;

GstEglStreamServer *gst_egl_stream_server_new (
    GstEglStreamHub *hub, GError **error);
void gst_egl_stream_server_free (GstEglStreamServer *server);

/* A GstEglStreamServeFunc, which takes over a connected GSocket. */
void gst_egl_stream_producer_serve (
    GstEglStreamHub *hub, GstEglStreamOutlet *outlet, gpointer socket);

/* Fills an inbox from the sink at the route's socket, once there is one. */
GstEglStreamInbox *gst_egl_stream_consumer_start (
    GstEglStreamRoute *route, GError **error);

/* The same two for a stream that the application made. They exist only with
 * HAVE_EGLSTREAM_DRIVER. The consumer is connected when this returns. */
gboolean gst_egl_stream_app_start_producer (
    GstEglStreamHub *hub, GError **error);
GstEglStreamInbox *gst_egl_stream_app_start_consumer (
    GstEglStreamRoute *route, GError **error);

G_END_DECLS
