/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The device interface: what a backend implements, and how one is opened.
 *
 * A backend allocates, copies, fences and launches. It validates nothing and
 * tracks nothing; GstSurface and the timeline do that once for all of them.
 * Every method may be called from any thread. */

#pragma once

#include <gst/gst.h>

#include "kernels/common/kernel.h"

G_BEGIN_DECLS

typedef enum
{
  GST_SURFACE_BACKEND_AUTO,
  GST_SURFACE_BACKEND_CUDA,
  GST_SURFACE_BACKEND_OPENCL,
  GST_SURFACE_BACKEND_CPU
} GstSurfaceBackend;

#define GST_TYPE_SURFACE_BACKEND (gst_surface_backend_get_type ())
GType gst_surface_backend_get_type (void);
const gchar *gst_surface_backend_get_name (GstSurfaceBackend backend);

/* A device's in-order queues. Transfers have their own, to overlap with
 * kernels. FOREIGN holds only waits for other people's streams, so that their
 * work delays nothing but the reuse of the surfaces that it touches. */
typedef enum
{
  GST_SURFACE_QUEUE_UPLOAD,
  GST_SURFACE_QUEUE_COMPUTE,
  GST_SURFACE_QUEUE_DOWNLOAD,
  GST_SURFACE_QUEUE_FOREIGN,
  GST_SURFACE_N_QUEUES
} GstSurfaceQueue;

/* The first byte of some rows. @base is a host pointer or a backend's handle
 * of device memory, which for CUDA is the device pointer. */
typedef struct
{
  gpointer base;
  gsize offset;
  gsize pitch;
} GstSurfaceAddress;

typedef struct
{
  gpointer data;
  gpointer handle; /* the backend's own */
} GstSurfacePinned;

/* A launch whose planes have been resolved. */
typedef struct
{
  const SurfaceKernel *kernel;
  gpointer function; /* from get_function() */
  const GstSurfaceAddress *planes;
  guint n_planes;
  gconstpointer params;
  gsize params_size;
  guint grid[2];
  guint n_threads;
} GstSurfaceDispatch;

typedef struct _GstSurfaceTimeline GstSurfaceTimeline;
typedef struct _GstSurfaceDevicePrivate GstSurfaceDevicePrivate;

typedef struct
{
  GstObject parent;

  /* Set by the backend, then constant. */
  GstSurfaceBackend backend;
  gint index; /* as in the device-id property */
  gchar *description;
  gboolean is_gpu;
  guint pitch_align; /* the row alignment that suits it */

  GstSurfaceTimeline *timeline;
  GstSurfaceDevicePrivate *priv;
} GstSurfaceDevice;

typedef struct
{
  GstObjectClass parent_class;

  /* The only method of a device that works in host memory; there it returns
   * when the work is done. Otherwise it enqueues on the compute queue. */
  gboolean (*launch) (GstSurfaceDevice *device,
      const GstSurfaceDispatch *dispatch, GError **error);

  gpointer (*alloc) (GstSurfaceDevice *device, gsize size, GError **error);
  void (*free) (GstSurfaceDevice *device, gpointer memory);

  /* Host memory that transfers can use directly. May fail harmlessly. */
  gboolean (*alloc_pinned) (
      GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned);
  void (*free_pinned) (
      GstSurfaceDevice *device, const GstSurfacePinned *pinned);

  /* Enqueues a copy. The queue gives the direction: host to device on UPLOAD,
   * device to device on COMPUTE, device to host on DOWNLOAD. */
  gboolean (*copy) (GstSurfaceDevice *device, GstSurfaceQueue queue,
      const GstSurfaceAddress *dst, const GstSurfaceAddress *src,
      gsize row_bytes, guint rows, GError **error);

  /* Enqueues, on COMPUTE, filling rows with the two bytes of @pattern in turn,
   * low byte first. */
  gboolean (*fill) (GstSurfaceDevice *device, const GstSurfaceAddress *dst,
      gsize row_bytes, guint rows, guint16 pattern, GError **error);

  /* Makes *@event stand for all that is on @queue now. *@event is NULL, or a
   * finished event to reuse or free. */
  gboolean (*record_event) (GstSurfaceDevice *device, GstSurfaceQueue queue,
      gpointer *event, GError **error);
  gboolean (*enqueue_wait) (GstSurfaceDevice *device, GstSurfaceQueue queue,
      gpointer event, GError **error);
  gboolean (*wait_event) (
      GstSurfaceDevice *device, gpointer event, GError **error);
  gboolean (*event_is_done) (GstSurfaceDevice *device, gpointer event);
  void (*free_event) (GstSurfaceDevice *device, gpointer event);

  /* Says why source code cannot be compiled, where that can be so. */
  gboolean (*check_compiler) (GstSurfaceDevice *device, GError **error);

  /* A compile error is GST_LIBRARY_ERROR_SETTINGS, and its message is the
   * compiler's log. Modules and functions are freed only when idle. */
  gpointer (*load_module) (
      GstSurfaceDevice *device, const SurfaceCode *code, GError **error);
  void (*free_module) (GstSurfaceDevice *device, gpointer module);
  gpointer (*get_function) (GstSurfaceDevice *device, gpointer module,
      const gchar *name, GError **error);
  void (*free_function) (GstSurfaceDevice *device, gpointer function);
} GstSurfaceDeviceClass;

#define GST_TYPE_SURFACE_DEVICE (gst_surface_device_get_type ())
#define GST_SURFACE_DEVICE_GET_CLASS(device) \
  ((GstSurfaceDeviceClass *) G_OBJECT_GET_CLASS (device))
GType gst_surface_device_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSurfaceDevice, gst_object_unref)

/* Whether kernels work straight in host memory. */
static inline gboolean
gst_surface_device_is_host (GstSurfaceDevice *device)
{
  return GST_SURFACE_DEVICE_GET_CLASS (device)->alloc == NULL;
}

/* Opens device @index (-1 chooses, a GPU first) of a named backend. There is
 * one object for each device, or CUDA context, in the process. */
GstSurfaceDevice *gst_surface_device_open (
    GstSurfaceBackend backend, gint index, GError **error);

/* Whether gst_surface_program_new() can compile source code for @device. */
gboolean gst_surface_device_check_compiler (
    GstSurfaceDevice *device, GError **error);

/* For backends: the live device of @type for @key, else what @create gives. */
typedef GstSurfaceDevice *(*GstSurfaceDeviceCreateFunc) (
    gpointer key, GError **error);
GstSurfaceDevice *gst_surface_device_lookup (GType type, gpointer key,
    GstSurfaceDeviceCreateFunc create, GError **error);

/* The backends' entry points. */
GstSurfaceDevice *gst_surface_cpu_device_open (gint index, GError **error);
GstSurfaceDevice *gst_surface_cuda_device_open (gint index, GError **error);
GstSurfaceDevice *gst_surface_opencl_device_open (gint index, GError **error);

G_END_DECLS
