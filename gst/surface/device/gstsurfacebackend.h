/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What a backend implements. It allocates, copies, fences and launches. It
 * validates nothing and tracks nothing; surfaces, queues and lanes do that once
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

typedef enum
{
  GST_SURFACE_TO_DEVICE,
  GST_SURFACE_ON_DEVICE,
  GST_SURFACE_TO_HOST,
  GST_SURFACE_N_DIRECTIONS
} GstSurfaceDirection;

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
  gpointer on_device; /* the base by which kernels reach it, or NULL */
} GstSurfacePinned;

/* A launch whose planes have been resolved. */
typedef struct
{
  GstSurfaceAddress planes[SURFACE_MAX_PLANES];
  gconstpointer params;
  guint width, height;
  guint n_threads;
} GstSurfaceCall;

typedef struct _GstSurfaceLanes GstSurfaceLanes;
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
  gboolean wait_spins; /* wait_event() keeps a processor busy */
  gboolean is_unified; /* its memory is the host's */
  gsize max_in_place; /* bytes of a plane that is not worth a transfer */
  gsize max_in_line; /* or whose transfer is not worth a second queue */

  GstSurfaceLanes *lanes;
  GstSurfacePrograms *programs;
  GQueue spare_blocks; /* oldest first; under the object lock */
} GstSurfaceDevice;

typedef struct
{
  GstObjectClass parent_class;

  /* The only method of a device that works in host memory; there it returns
   * when the work is done. Otherwise it enqueues all of @calls as one, or none.
   */
  gboolean (*launch) (GstSurfaceDevice *device, gpointer queue,
      const SurfaceOp *op, gpointer function,
      const GstSurfaceCall *const *calls, guint n_calls, GError **error);
  /* The most calls of one launch, up to SURFACE_MAX_BATCH. */
  guint (*get_batch_limit) (
      GstSurfaceDevice *device, const SurfaceOp *op, gpointer function);

  /* Optional: brackets a run of calls from one thread, to make them cheaper.
   * leave() is due if enter() returned TRUE. */
  gboolean (*enter) (GstSurfaceDevice *device);
  void (*leave) (GstSurfaceDevice *device);

  /* An in-order queue. An @urgent one's kernels may overtake the others'. */
  gpointer (*new_queue) (
      GstSurfaceDevice *device, gboolean urgent, GError **error);
  void (*free_queue) (GstSurfaceDevice *device, gpointer queue);

  /* Freeing, here and below, must not wait for work that has no part in it.
   * @reusable is the size, or 0 if somebody else has had the address: another
   * process, for one, may still have a frame there. */
  gpointer (*alloc) (GstSurfaceDevice *device, gsize size, GError **error);
  void (*free) (GstSurfaceDevice *device, gpointer memory, gsize reusable);

  /* Host memory that transfers can use directly. May fail harmlessly. */
  gboolean (*alloc_pinned) (
      GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned);
  void (*free_pinned) (
      GstSurfaceDevice *device, const GstSurfacePinned *pinned);

  gboolean (*copy) (GstSurfaceDevice *device, gpointer queue,
      GstSurfaceDirection direction, const GstSurfaceAddress *dst,
      const GstSurfaceAddress *src, gsize row_bytes, guint rows,
      GError **error);

  /* Fills rows with the two bytes of @pattern in turn, low byte first. */
  gboolean (*fill) (GstSurfaceDevice *device, gpointer queue,
      const GstSurfaceAddress *dst, gsize row_bytes, guint rows,
      guint16 pattern, GError **error);

  /* Makes *@event stand for all that is on @queue now. *@event is NULL, or a
   * finished event to reuse or free. */
  gboolean (*record_event) (GstSurfaceDevice *device, gpointer queue,
      gpointer *event, GError **error);
  gboolean (*enqueue_wait) (
      GstSurfaceDevice *device, gpointer queue, gpointer event, GError **error);
  gboolean (*wait_event) (
      GstSurfaceDevice *device, gpointer event, GError **error);
  /* Also if the work has failed, which wait_event() then says. */
  gboolean (*event_is_done) (GstSurfaceDevice *device, gpointer event);
  void (*free_event) (GstSurfaceDevice *device, gpointer event);

  /* The function that launch() takes for @op. A mistake in source code is
   * GST_LIBRARY_ERROR_SETTINGS, and its message is the compiler's log. Its work
   * may still be in flight when it is unloaded. */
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

/* The device that has been entered, or NULL:
 *   g_auto (GstSurfaceDeviceScope) scope = gst_surface_device_enter (device);
 */
typedef GstSurfaceDevice *GstSurfaceDeviceScope;

static inline GstSurfaceDeviceScope
gst_surface_device_enter (GstSurfaceDevice *device)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);

  return klass->enter && klass->enter (device) ? device : NULL;
}

static inline void
gst_surface_device_leave (GstSurfaceDeviceScope *scope)
{
  if (*scope)
    GST_SURFACE_DEVICE_GET_CLASS (*scope)->leave (*scope);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstSurfaceDeviceScope, gst_surface_device_leave)

/* The most that a GPU's kernel takes for one call of an op. */
#define GST_SURFACE_MAX_RECORD 256

static inline gsize
gst_surface_call_get_size (const SurfaceOp *op)
{
  return 16 * op->n_planes + 8 + GST_ROUND_UP_8 (op->params_size);
}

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
  return gst_surface_call_get_size (op);
}

/* The groups across and down that the largest of @calls needs, when they have
 * the size @group. */
static inline void
gst_surface_call_count_groups (const GstSurfaceCall *const *calls,
    guint n_calls, const SurfaceOp *op, const guint *group, guint *counts)
{
  gboolean native = surface_op_is_native (op);
  guint across = native ? group[0] : group[0] * SURFACE_GPU_RUN,
        down = native ? group[1] : group[1] * op->rows;
  guint width = 0, height = 0;

  for (guint i = 0; i < n_calls; i++) {
    width = MAX (width, calls[i]->width);
    height = MAX (height, calls[i]->height);
  }
  counts[0] = op->kind == SURFACE_OP_GROUP ? width :
                                             (width + across - 1) / across;
  counts[1] = (height + down - 1) / down;
}

G_END_DECLS
