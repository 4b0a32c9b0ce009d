/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "faultydevice.h"

#include <gst/surface/element/gstsurfacebinding.h>
#include <gst/surface/device/gstsurfaceerror.h>

struct _TestFaultyDevice
{
  GstSurfaceDevice parent;

  GstSurfaceDevice *real;
  gint failing;
  gint operations, fault, bad_width; /* atomic */

  GMutex lock;
  GCond cond;
  gboolean holds, is_holding;
};

G_DEFINE_TYPE (TestFaultyDevice, test_faulty_device, GST_TYPE_SURFACE_DEVICE);

#define SELF(device) ((TestFaultyDevice *) (device))
#define REAL(device) GST_SURFACE_DEVICE_GET_CLASS (SELF (device)->real)
#define FORWARD(device, method, ...) \
  REAL (device)->method (SELF (device)->real, __VA_ARGS__)

static gboolean
strikes (GstSurfaceDevice *device, TestFault fault)
{
  TestFaultyDevice *self = SELF (device);

  if (g_atomic_int_add (&self->operations, 1) + 1 != self->failing)
    return FALSE;

  g_atomic_int_set (&self->fault, fault);
  return TRUE;
}

static gboolean
survives (GstSurfaceDevice *device, const gchar *what, GError **error)
{
  return !strikes (device, TEST_FAULT_FATAL) ||
      GST_SURFACE_FAIL (error, RESOURCE, FAILED, TEST_FAULT " in %s", what);
}

static gboolean
faulty_launch (GstSurfaceDevice *device, gpointer queue, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *const *calls, guint n_calls,
    GError **error)
{
  TestFaultyDevice *self = SELF (device);

  g_mutex_lock (&self->lock);
  self->is_holding = self->holds;
  g_cond_broadcast (&self->cond);
  while (self->holds)
    g_cond_wait (&self->cond, &self->lock);
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < n_calls; i++) {
    if (calls[i]->width == (guint) g_atomic_int_get (&self->bad_width))
      return GST_SURFACE_FAIL (
          error, RESOURCE, FAILED, TEST_FAULT " in a launch");
  }

  /* A batch that fails is launched again in parts. */
  if (strikes (device, n_calls > 1 ? TEST_FAULT_HARMLESS : TEST_FAULT_FATAL))
    return GST_SURFACE_FAIL (
        error, RESOURCE, FAILED, TEST_FAULT " in a launch");
  return FORWARD (device, launch, queue, op, function, calls, n_calls, error);
}

static guint
faulty_get_batch_limit (
    GstSurfaceDevice *device, const SurfaceOp *op, gpointer function)
{
  return FORWARD (device, get_batch_limit, op, function);
}

static gpointer
faulty_new_queue (GstSurfaceDevice *device, gboolean urgent, GError **error)
{
  return survives (device, "making a queue", error) ?
      FORWARD (device, new_queue, urgent, error) :
      NULL;
}

static void
faulty_free_queue (GstSurfaceDevice *device, gpointer queue)
{
  FORWARD (device, free_queue, queue);
}

static gpointer
faulty_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  return survives (device, "an allocation", error) ?
      FORWARD (device, alloc, size, error) :
      NULL;
}

static void
faulty_free (GstSurfaceDevice *device, gpointer memory, gsize reusable)
{
  FORWARD (device, free, memory, reusable);
}

static gboolean
faulty_alloc_pinned (
    GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned)
{
  return REAL (device)->alloc_pinned &&
      !strikes (device, TEST_FAULT_HARMLESS) &&
      FORWARD (device, alloc_pinned, size, pinned);
}

static void
faulty_free_pinned (GstSurfaceDevice *device, const GstSurfacePinned *pinned)
{
  FORWARD (device, free_pinned, pinned);
}

static gboolean
faulty_copy (GstSurfaceDevice *device, gpointer queue,
    GstSurfaceDirection direction, const GstSurfaceAddress *dst,
    const GstSurfaceAddress *src, gsize row_bytes, guint rows, GError **error)
{
  return survives (device, "a copy", error) &&
      FORWARD (
          device, copy, queue, direction, dst, src, row_bytes, rows, error);
}

static gboolean
faulty_fill (GstSurfaceDevice *device, gpointer queue,
    const GstSurfaceAddress *dst, gsize row_bytes, guint rows, guint16 pattern,
    GError **error)
{
  return survives (device, "a fill", error) &&
      FORWARD (device, fill, queue, dst, row_bytes, rows, pattern, error);
}

static gboolean
faulty_enqueue_wait (
    GstSurfaceDevice *device, gpointer queue, gpointer event, GError **error)
{
  return survives (device, "a wait", error) &&
      FORWARD (device, enqueue_wait, queue, event, error);
}

/* Events fail only on a device that is lost, whose work has all stopped. */

static gboolean
faulty_record_event (
    GstSurfaceDevice *device, gpointer queue, gpointer *event, GError **error)
{
  return FORWARD (device, record_event, queue, event, error);
}

static gboolean
faulty_wait_event (GstSurfaceDevice *device, gpointer event, GError **error)
{
  return FORWARD (device, wait_event, event, error);
}

static gboolean
faulty_event_is_done (GstSurfaceDevice *device, gpointer event)
{
  return FORWARD (device, event_is_done, event);
}

static void
faulty_free_event (GstSurfaceDevice *device, gpointer event)
{
  FORWARD (device, free_event, event);
}

static gpointer
faulty_load (GstSurfaceDevice *device, const SurfaceOp *op, GError **error)
{
  /* An element that finds a device unable to compile passes over it. */
  return (surface_op_is_native (op) && op->n_planes == 0) ||
          survives (device, "loading a kernel", error) ?
      FORWARD (device, load, op, error) :
      NULL;
}

static void
faulty_unload (GstSurfaceDevice *device, gpointer function)
{
  FORWARD (device, unload, function);
}

static void
test_faulty_device_finalize (GObject *object)
{
  gst_object_unref (SELF (object)->real);
  G_OBJECT_CLASS (test_faulty_device_parent_class)->finalize (object);
}

static void
test_faulty_device_class_init (TestFaultyDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = test_faulty_device_finalize;
  device_class->launch = faulty_launch;
  device_class->get_batch_limit = faulty_get_batch_limit;
  device_class->new_queue = faulty_new_queue;
  device_class->free_queue = faulty_free_queue;
  device_class->alloc = faulty_alloc;
  device_class->free = faulty_free;
  device_class->alloc_pinned = faulty_alloc_pinned;
  device_class->free_pinned = faulty_free_pinned;
  device_class->copy = faulty_copy;
  device_class->fill = faulty_fill;
  device_class->record_event = faulty_record_event;
  device_class->enqueue_wait = faulty_enqueue_wait;
  device_class->wait_event = faulty_wait_event;
  device_class->event_is_done = faulty_event_is_done;
  device_class->free_event = faulty_free_event;
  device_class->load = faulty_load;
  device_class->unload = faulty_unload;
}

static void
test_faulty_device_init (TestFaultyDevice *self)
{
  /* Whatever is behind it: a device that says CUDA is taken for the CUDA
   * backend's own type. */
  self->parent.backend = GST_SURFACE_BACKEND_OPENCL;
  self->parent.is_gpu = TRUE;
}

TestFaultyDevice *
test_faulty_device_new (GstSurfaceDevice *real, guint failing)
{
  TestFaultyDevice *self = g_object_new (TEST_TYPE_FAULTY_DEVICE, NULL);

  self->real = gst_object_ref (real);
  self->failing = (gint) failing;
  self->parent.description = g_strdup (real->description);
  self->parent.pitch_align = real->pitch_align;
  self->parent.wait_spins = real->wait_spins;
  self->parent.max_in_place = real->max_in_place;
  self->parent.is_unified = real->is_unified;
  return gst_object_ref_sink (self);
}

TestFault
test_faulty_device_get_fault (TestFaultyDevice *self)
{
  return g_atomic_int_get (&self->fault);
}

void
test_faulty_device_offer (TestFaultyDevice *self, GstElement *bin)
{
  g_autoptr (GstContext) context = gst_surface_device_context_new (
      &self->parent);

  gst_element_set_context (bin, context);
}

void
test_faulty_device_hold (TestFaultyDevice *self, gboolean holds)
{
  g_mutex_lock (&self->lock);
  self->holds = holds;
  self->is_holding = FALSE;
  g_cond_broadcast (&self->cond);
  g_mutex_unlock (&self->lock);
}

void
test_faulty_device_wait_until_holding (TestFaultyDevice *self)
{
  g_mutex_lock (&self->lock);
  while (!self->is_holding)
    g_cond_wait (&self->cond, &self->lock);
  g_mutex_unlock (&self->lock);
}

void
test_faulty_device_refuse_width (TestFaultyDevice *self, guint width)
{
  g_atomic_int_set (&self->bad_width, width);
}
