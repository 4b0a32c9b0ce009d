/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a backend implements. It allocates, copies, fences and launches. It
 * validates nothing and tracks nothing; surfaces and the timeline do that once
 * for all of them. Every method may be called from any thread. */

#pragma once

#include <gst/gst.h>

#include "kernels/runtime/op.h"

G_BEGIN_DECLS

typedef enum
{
  GST_SURFACE_BACKEND_AUTO,
  GST_SURFACE_BACKEND_CUDA,
  GST_SURFACE_BACKEND_OPENCL,
  GST_SURFACE_BACKEND_CPU
} GstSurfaceBackend;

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
  GstSurfaceAddress planes[SURFACE_MAX_PLANES];
  gconstpointer params;
  guint width, height;
  guint n_threads;
} GstSurfaceCall;

typedef struct _GstSurfaceTimeline GstSurfaceTimeline;
typedef struct _GstSurfacePrograms GstSurfacePrograms;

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
  GstSurfacePrograms *programs;
  GQueue spare_blocks; /* oldest first; under the object lock */
} GstSurfaceDevice;

typedef struct
{
  GstObjectClass parent_class;

  /* The only method of a device that works in host memory; there it returns
   * when the work is done. Otherwise it enqueues on the compute queue. */
  gboolean (*launch) (GstSurfaceDevice *device, const SurfaceOp *op,
      gpointer function, const GstSurfaceCall *call, GError **error);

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

  /* The function that launch() takes for @op. A mistake in source code is
   * GST_LIBRARY_ERROR_SETTINGS, and its message is the compiler's log. It is
   * unloaded only when idle. */
  gpointer (*load) (
      GstSurfaceDevice *device, const SurfaceOp *op, GError **error);
  void (*unload) (GstSurfaceDevice *device, gpointer function);
} GstSurfaceDeviceClass;

#define GST_SURFACE_DEVICE_GET_CLASS(device) \
  ((GstSurfaceDeviceClass *) G_OBJECT_GET_CLASS (device))

/* Whether kernels work straight in host memory. */
static inline gboolean
gst_surface_device_is_host (GstSurfaceDevice *device)
{
  return GST_SURFACE_DEVICE_GET_CLASS (device)->alloc == NULL;
}

/* The most that a GPU's kernel takes for one call of an op. */
#define GST_SURFACE_MAX_RECORD 256

/* Writes @call as such a kernel takes it, and returns the size: each plane's
 * offset and pitch, the launch's size, and the parameters. With @add_base the
 * offsets are addresses. */
static inline gsize
gst_surface_call_pack (const GstSurfaceCall *call, const SurfaceOp *op,
    gboolean add_base, guint64 *record)
{
  for (guint i = 0; i < op->n_planes; i++) {
    *record++ = call->planes[i].offset +
        (add_base ? (guintptr) call->planes[i].base : 0);
    *record++ = call->planes[i].pitch;
  }
  *record++ = call->width | (guint64) call->height << 32;
  memcpy (record, call->params, op->params_size);
  return 16 * op->n_planes + 8 + GST_ROUND_UP_8 (op->params_size);
}

/* The groups across and down that @call needs, when they have the size @group.
 */
static inline void
gst_surface_call_count_groups (const GstSurfaceCall *call, const SurfaceOp *op,
    const guint *group, guint *counts)
{
  gboolean native = surface_op_is_native (op);
  guint across = native ? group[0] : group[0] * SURFACE_GPU_RUN,
        down = native ? group[1] : group[1] * op->rows;

  counts[0] = op->kind == SURFACE_OP_GROUP ?
      call->width :
      (call->width + across - 1) / across;
  counts[1] = (call->height + down - 1) / down;
}

G_END_DECLS
