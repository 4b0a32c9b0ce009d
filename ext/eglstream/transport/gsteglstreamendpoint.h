/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the two elements have in common: a device, the properties that say where
 * the other end is, and the choice of transport. */

#pragma once

#include <gst/surface/element/gstsurfacebinding.h>
#include <gst/surface/element/gstsurfacesettings.h>

#include <ext/eglstream/wire/gsteglstream.h>

G_BEGIN_DECLS

/* An element's own properties start at GST_EGL_STREAM_PROP_LAST. */
enum
{
  GST_EGL_STREAM_PROP_SOCKET_PATH = GST_SURFACE_PROP_LAST,
  GST_EGL_STREAM_PROP_DISPLAY,
  GST_EGL_STREAM_PROP_EGLSTREAM,
  GST_EGL_STREAM_PROP_TRANSPORT,
  GST_EGL_STREAM_PROP_ACTIVE_TRANSPORT,
  GST_EGL_STREAM_PROP_LAST
};

#define GST_EGL_STREAM_PARAM_FLAGS \
  (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

/* Under the element's object lock. */
typedef struct
{
  GstSurfaceBinding binding;
  gchar *socket_path;
  gpointer display, eglstream;
  GstEglStreamTransport transport, active_transport;
} GstEglStreamEndpoint;

/* The endpoint as it was when the element started. */
typedef struct
{
  GstSurfaceDevice *device;
  gchar *socket_path; /* or else: */
  gpointer display, eglstream;
  guint transports; /* 1 << GstEglStreamTransport for each that can be used */
  guint64 gpu[2]; /* its UUID, if EGLStream can be used */
} GstEglStreamRoute;

void gst_egl_stream_endpoint_install_properties (GObjectClass *klass);

/* These return FALSE for a property that is not theirs. */
gboolean gst_egl_stream_endpoint_set_property (
    GstEglStreamEndpoint *endpoint, guint id, const GValue *value);
gboolean gst_egl_stream_endpoint_get_property (
    GstEglStreamEndpoint *endpoint, guint id, GValue *value);

void gst_egl_stream_endpoint_init (
    GstEglStreamEndpoint *endpoint, GstElement *element);
void gst_egl_stream_endpoint_clear (GstEglStreamEndpoint *endpoint);

void gst_egl_stream_endpoint_set_active (
    GstEglStreamEndpoint *endpoint, GstEglStreamTransport transport);

/* Checks the properties against each other and against the device. */
GstEglStreamRoute *gst_egl_stream_route_new (
    GstEglStreamEndpoint *endpoint, GError **error);
void gst_egl_stream_route_unref (GstEglStreamRoute *route);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstEglStreamRoute, gst_egl_stream_route_unref)

/* The best in the bit mask @transports, or AUTO if it is empty. */
GstEglStreamTransport gst_egl_stream_choose_transport (guint transports);

G_END_DECLS
