/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The threads that talk to a producer. */

#pragma once

#include "gsteglstreamreceiver.h"

G_BEGIN_DECLS

/* Receives from the sink at the route's socket, once there is one. */
GstEglStreamReceiver *gst_egl_stream_consumer_start (
    GstEglStreamRoute *route, GError **error);

/* Receives from a stream that the application made, and is connected to it on
 * return. Needs HAVE_EGLSTREAM_DRIVER. */
GstEglStreamReceiver *gst_egl_stream_app_start_consumer (
    GstEglStreamRoute *route, GError **error);

G_END_DECLS
