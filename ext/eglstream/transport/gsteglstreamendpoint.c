/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gsteglstreamendpoint.h"

#ifdef HAVE_EGLSTREAM_DRIVER
#include "gsteglstreamdriver.h"
#endif

#define GST_CAT_DEFAULT gst_egl_stream_debug

#define LOCK_FOR_SCOPE(self) \
  GST_EGL_STREAM_LOCK_FOR_SCOPE (GST_OBJECT_GET_LOCK ((self)->binding.element))

static GST_SURFACE_DEFINE_ENUM (gst_egl_stream_transport_get_type,
    "GstEglStreamTransport",
    { GST_EGL_STREAM_TRANSPORT_AUTO,
        "EGLStream if both ends can use it, else shared memory", "auto" },
    { GST_EGL_STREAM_TRANSPORT_EGLSTREAM, "EGLStream, on an NVIDIA GPU",
        "eglstream" },
    { GST_EGL_STREAM_TRANSPORT_SHM, "Shared host memory", "shm" });

void
gst_egl_stream_endpoint_install_properties (GObjectClass *klass)
{
  GType transport = gst_egl_stream_transport_get_type ();

  gst_surface_binding_install_properties (klass, FALSE);
  g_object_class_install_property (klass, GST_EGL_STREAM_PROP_SOCKET_PATH,
      g_param_spec_string ("socket-path", "Socket path",
          "The Unix socket at which the sink and its sources meet", NULL,
          GST_EGL_STREAM_PARAM_FLAGS));
  g_object_class_install_property (klass, GST_EGL_STREAM_PROP_DISPLAY,
      g_param_spec_pointer ("display", "EGL display",
          "The EGLDisplay of the application's stream",
          GST_EGL_STREAM_PARAM_FLAGS));
  g_object_class_install_property (klass, GST_EGL_STREAM_PROP_EGLSTREAM,
      g_param_spec_pointer ("eglstream", "EGL stream",
          "An EGLStreamKHR that the application made, in place of a socket",
          GST_EGL_STREAM_PARAM_FLAGS));
  g_object_class_install_property (klass, GST_EGL_STREAM_PROP_TRANSPORT,
      g_param_spec_enum ("transport", "Transport",
          "What carries the pixels; a named transport never falls back",
          transport, GST_EGL_STREAM_TRANSPORT_AUTO,
          GST_EGL_STREAM_PARAM_FLAGS));
  g_object_class_install_property (klass, GST_EGL_STREAM_PROP_ACTIVE_TRANSPORT,
      g_param_spec_enum ("active-transport", "Active transport",
          "What is running (auto = nothing yet)", transport,
          GST_EGL_STREAM_TRANSPORT_AUTO,
          G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gst_type_mark_as_plugin_api (transport, 0);
}

gboolean
gst_egl_stream_endpoint_set_property (
    GstEglStreamEndpoint *self, guint id, const GValue *value)
{
  if (gst_surface_binding_set_property (&self->binding, id, value))
    return TRUE;

  LOCK_FOR_SCOPE (self);
  if (id == GST_EGL_STREAM_PROP_SOCKET_PATH) {
    g_free (self->socket_path);
    self->socket_path = g_value_dup_string (value);
  } else if (id == GST_EGL_STREAM_PROP_DISPLAY) {
    self->display = g_value_get_pointer (value);
  } else if (id == GST_EGL_STREAM_PROP_EGLSTREAM) {
    self->eglstream = g_value_get_pointer (value);
  } else if (id == GST_EGL_STREAM_PROP_TRANSPORT) {
    self->transport = g_value_get_enum (value);
  }
  return id < GST_EGL_STREAM_PROP_LAST;
}

gboolean
gst_egl_stream_endpoint_get_property (
    GstEglStreamEndpoint *self, guint id, GValue *value)
{
  if (gst_surface_binding_get_property (&self->binding, id, value))
    return TRUE;

  LOCK_FOR_SCOPE (self);
  if (id == GST_EGL_STREAM_PROP_SOCKET_PATH)
    g_value_set_string (value, self->socket_path);
  else if (id == GST_EGL_STREAM_PROP_DISPLAY)
    g_value_set_pointer (value, self->display);
  else if (id == GST_EGL_STREAM_PROP_EGLSTREAM)
    g_value_set_pointer (value, self->eglstream);
  else if (id == GST_EGL_STREAM_PROP_TRANSPORT)
    g_value_set_enum (value, self->transport);
  else if (id == GST_EGL_STREAM_PROP_ACTIVE_TRANSPORT)
    g_value_set_enum (value, self->active_transport);
  return id < GST_EGL_STREAM_PROP_LAST;
}

/* Keeps backend=auto from following a neighbour to where EGLStream is not. */
static gboolean
accept_device (GstElement *element, GstSurfaceDevice *device, GError **error)
{
  GstEglStreamTransport transport;
  gpointer eglstream;

  g_object_get (
      element, "transport", &transport, "eglstream", &eglstream, NULL);
  if (device->backend == GST_SURFACE_BACKEND_CUDA ||
      (transport != GST_EGL_STREAM_TRANSPORT_EGLSTREAM && !eglstream))
    return TRUE;
  return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
      "EGLStream needs the cuda backend and NVIDIA's driver, not %s; without "
      "them use transport=shm",
      gst_surface_backend_get_name (device->backend));
}

void
gst_egl_stream_endpoint_init (GstEglStreamEndpoint *self, GstElement *element)
{
  gst_surface_binding_init (&self->binding, element);
  self->binding.accept = accept_device;
}

void
gst_egl_stream_endpoint_clear (GstEglStreamEndpoint *self)
{
  g_clear_pointer (&self->socket_path, g_free);
}

void
gst_egl_stream_endpoint_set_active (
    GstEglStreamEndpoint *self, GstEglStreamTransport transport)
{
  gboolean changed;

  GST_OBJECT_LOCK (self->binding.element);
  changed = self->active_transport != transport;
  self->active_transport = transport;
  GST_OBJECT_UNLOCK (self->binding.element);

  if (changed && transport != GST_EGL_STREAM_TRANSPORT_AUTO)
    g_object_notify (G_OBJECT (self->binding.element), "active-transport");
}

static gboolean
check_address (const GstEglStreamRoute *route, GstEglStreamTransport transport,
    GError **error)
{
  gboolean has_handle = route->display || route->eglstream;

  if (has_handle ? route->socket_path || !route->display || !route->eglstream :
                   !route->socket_path)
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "Set either socket-path, or both display and eglstream");
  if (has_handle && transport == GST_EGL_STREAM_TRANSPORT_SHM)
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "transport=shm needs socket-path, not display and eglstream");
  return TRUE;
}

static gboolean
check_driver (GstEglStreamRoute *route, GError **error)
{
#ifdef HAVE_EGLSTREAM_DRIVER
  if (route->device->backend != GST_SURFACE_BACKEND_CUDA)
    return GST_SURFACE_FAIL (
        error, RESOURCE, SETTINGS, "EGLStream needs the cuda backend");
  if (route->eglstream)
    return gst_egl_stream_driver_load (error);
  return gst_egl_stream_driver_get_display (route->device, error) &&
      gst_egl_stream_driver_get_uuid (route->device, route->gpu, error);
#else
  return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
      "This build has no EGLStream transport; install the CUDA toolkit and "
      "EGL's headers and build again, or use transport=shm");
#endif
}

GstEglStreamRoute *
gst_egl_stream_route_new (GstEglStreamEndpoint *self, GError **error)
{
  g_autoptr (GstEglStreamRoute) route = g_atomic_rc_box_new0 (
      GstEglStreamRoute);
  g_autoptr (GError) reason = NULL;
  GstEglStreamTransport transport;

  route->device = gst_surface_binding_get_device (&self->binding);
  GST_OBJECT_LOCK (self->binding.element);
  if (self->socket_path && *self->socket_path)
    route->socket_path = g_strdup (self->socket_path);
  route->display = self->display;
  route->eglstream = self->eglstream;
  transport = self->transport;
  GST_OBJECT_UNLOCK (self->binding.element);

  if (!check_address (route, transport, error))
    return NULL;

  if (transport != GST_EGL_STREAM_TRANSPORT_EGLSTREAM && !route->eglstream)
    route->transports |= 1 << GST_EGL_STREAM_TRANSPORT_SHM;
  if (transport != GST_EGL_STREAM_TRANSPORT_SHM &&
      check_driver (route, &reason))
    route->transports |= 1 << GST_EGL_STREAM_TRANSPORT_EGLSTREAM;

  if (route->transports == 0) {
    g_propagate_error (error, g_steal_pointer (&reason));
    return NULL;
  }
  if (reason)
    GST_INFO_OBJECT (self->binding.element, "using shm: %s", reason->message);
  return g_steal_pointer (&route);
}

static void
route_clear (gpointer data)
{
  GstEglStreamRoute *route = data;

  gst_clear_object (&route->device);
  g_free (route->socket_path);
}

void
gst_egl_stream_route_unref (GstEglStreamRoute *route)
{
  g_atomic_rc_box_release_full (route, route_clear);
}

GstEglStreamTransport
gst_egl_stream_choose_transport (guint transports)
{
  for (guint i = GST_EGL_STREAM_TRANSPORT_EGLSTREAM;
       i < GST_EGL_STREAM_N_TRANSPORTS; i++) {
    if (transports & (1u << i))
      return i;
  }
  return GST_EGL_STREAM_TRANSPORT_AUTO;
}
