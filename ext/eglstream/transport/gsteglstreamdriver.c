/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamdriver.h"

#include <gmodule.h>

#define driver gst_egl_stream_driver

#define MAX_DEVICES 64
#define REMEDY                                                              \
  "install NVIDIA's EGL driver (in a container: the graphics capability), " \
  "or use transport=shm"

GstEglStreamDriver gst_egl_stream_driver;

static gboolean
load_functions (GError **error)
{
#define EGL_ENTRY(name, upper) { "egl" #name, 0, (gpointer *) &driver.name },
#define CUDA_ENTRY(name, version) \
  { "cu" #name, version, (gpointer *) &driver.name },
  static const struct
  {
    const gchar *name;
    gint cuda_version;
    gpointer *slot;
  } entries[] = { GST_EGL_STREAM_EGL_FUNCTIONS (EGL_ENTRY)
        GST_EGL_STREAM_CUDA_FUNCTIONS (CUDA_ENTRY) };
#undef EGL_ENTRY
#undef CUDA_ENTRY
  GModule *module = g_module_open (
      "libEGL.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  PFNEGLGETPROCADDRESSPROC get_proc_address;

  if (!module ||
      !g_module_symbol (
          module, "eglGetProcAddress", (gpointer *) &get_proc_address))
    return GST_SURFACE_FAIL (
        error, RESOURCE, NOT_FOUND, "EGLStream needs libEGL.so.1; " REMEDY);
  if (!gst_surface_cuda_load (error))
    return FALSE;

  for (guint i = 0; i < G_N_ELEMENTS (entries); i++) {
    *entries[i].slot = entries[i].cuda_version ?
        gst_surface_cuda_get_symbol (
            entries[i].name, entries[i].cuda_version, NULL) :
        (gpointer) get_proc_address (entries[i].name);
    if (!*entries[i].slot)
      return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
          "EGLStream needs %s; " REMEDY, entries[i].name);
  }
  return TRUE;
}

gboolean
gst_egl_stream_driver_load (GError **error)
{
  static GError *failure;
  static gsize once;

  if (g_once_init_enter (&once)) {
    load_functions (&failure);
    g_once_init_leave (&once, 1);
  }

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

static EGLDisplay
open_display (EGLDeviceEXT device)
{
  /* The attribute makes it a display of our own. The plain one is shared with
   * GStreamer's GL elements, whose eglTerminate() would destroy our streams. */
  static const EGLint own[] = { EGL_TRACK_REFERENCES_KHR, EGL_TRUE, EGL_NONE };
  EGLDisplay display = driver.GetPlatformDisplayEXT (
      EGL_PLATFORM_DEVICE_EXT, device, own);
  const gchar *extensions;

  if (!display)
    display = driver.GetPlatformDisplayEXT (
        EGL_PLATFORM_DEVICE_EXT, device, NULL);
  if (!display || !driver.Initialize (display, NULL, NULL))
    return NULL;

  extensions = driver.QueryString (display, EGL_EXTENSIONS);
  return extensions && strstr (extensions, "EGL_KHR_stream_cross_process_fd") &&
          strstr (extensions, "EGL_KHR_stream_fifo") ?
      display :
      NULL;
}

static EGLDisplay
find_display (gint cuda_device)
{
  EGLDeviceEXT devices[MAX_DEVICES];
  EGLint n_devices = 0;

  driver.QueryDevicesEXT (MAX_DEVICES, devices, &n_devices);
  for (gint i = 0; i < n_devices; i++) {
    EGLAttrib index;

    if (driver.QueryDeviceAttribEXT (devices[i], EGL_CUDA_DEVICE_NV, &index) &&
        index == cuda_device)
      return open_display (devices[i]);
  }
  return NULL;
}

EGLDisplay
gst_egl_stream_driver_get_display (GstSurfaceDevice *device, GError **error)
{
  static EGLDisplay displays[MAX_DEVICES];
  static GMutex lock;
  GST_EGL_STREAM_LOCK_FOR_SCOPE (&lock);

  if (!gst_egl_stream_driver_load (error))
    return NULL;

  if (device->index < MAX_DEVICES && !displays[device->index])
    displays[device->index] = find_display (device->index);
  if (device->index < MAX_DEVICES && displays[device->index])
    return displays[device->index];

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
      "EGL has no display with streams on %s; " REMEDY, device->description);
  return NULL;
}

gboolean
gst_egl_stream_driver_get_uuid (
    GstSurfaceDevice *device, guint64 uuid[2], GError **error)
{
  _Alignas(8) CUuuid id;

  if (!gst_surface_cuda_check (
          driver.DeviceGetUuid (&id, device->index), "identify the GPU", error))
    return FALSE;

  uuid[0] = GST_READ_UINT64_LE (id.bytes);
  uuid[1] = GST_READ_UINT64_LE (id.bytes + 8);
  return TRUE;
}

EGLint
gst_egl_stream_driver_query (
    EGLDisplay display, EGLStreamKHR stream, EGLenum attribute, EGLint fallback)
{
  EGLint value;

  return driver.QueryStreamKHR (display, stream, attribute, &value) ? value :
                                                                      fallback;
}

gboolean
gst_egl_stream_driver_fail (const gchar *action, GError **error)
{
  return GST_SURFACE_FAIL (error, LIBRARY, FAILED,
      "EGL could not %s (error 0x%x)", action, driver.GetError ());
}
