/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The threads that talk to consumers. */

#pragma once

#include "gsteglstreamdispatcher.h"

G_BEGIN_DECLS

/* Accepts consumers at the route's socket, and gives each a sender. The
 * dispatcher has to outlive it. */
typedef struct _GstEglStreamServer GstEglStreamServer;

GstEglStreamServer *gst_egl_stream_server_new (
    GstEglStreamDispatcher *dispatcher, GError **error);
void gst_egl_stream_server_free (GstEglStreamServer *server);

/* A GstEglStreamServeFunc, which takes over a connected GSocket. */
void gst_egl_stream_producer_serve (
    GstEglStreamSender *sender, gpointer socket);

/* Serves a stream that the application made. Needs HAVE_EGLSTREAM_DRIVER. */
gboolean gst_egl_stream_app_start_producer (
    GstEglStreamDispatcher *dispatcher, GError **error);

G_END_DECLS
