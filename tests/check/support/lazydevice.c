/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lazydevice.h"

#include <string.h>

typedef struct
{
  GstSurfaceQueue queue;
  guint64 position;
} Event;

typedef struct
{
  enum
  {
    COPY,
    FILL,
    LAUNCH,
    WAIT
  } kind;
  SurfacePlane planes[SURFACE_MAX_PLANES];
  gsize row_bytes;
  guint rows;
  guint16 pattern;
  const SurfaceOp *op;
  gpointer params;
  Event event;
} Command;

struct _TestLazyDevice
{
  GstSurfaceDevice parent;

  GMutex lock;
  GQueue commands[GST_SURFACE_N_QUEUES];
  guint64 done[GST_SURFACE_N_QUEUES];
};

G_DEFINE_TYPE (TestLazyDevice, test_lazy_device, GST_TYPE_SURFACE_DEVICE);

#define SELF(device) ((TestLazyDevice *) (device))

static SurfacePlane
resolve (const GstSurfaceAddress *address)
{
  return (SurfacePlane){
    address->base ? (guint8 *) address->base + address->offset : NULL,
    (gint) address->pitch
  };
}

static gboolean
enqueue (
    GstSurfaceDevice *device, GstSurfaceQueue queue, const Command *command)
{
  g_mutex_lock (&SELF (device)->lock);
  g_queue_push_tail (
      &SELF (device)->commands[queue], g_memdup2 (command, sizeof *command));
  g_mutex_unlock (&SELF (device)->lock);
  return TRUE;
}

static void
run_until (TestLazyDevice *self, Event event)
{
  for (; self->done[event.queue] < event.position; self->done[event.queue]++) {
    g_autofree Command *command = g_queue_pop_head (
        &self->commands[event.queue]);

    if (command->kind == WAIT)
      run_until (self, command->event);
    if (command->kind == LAUNCH)
      command->op->cpu (&(SurfaceSlice){ command->planes, command->params,
          command->row_bytes, command->rows, 0,
          surface_op_count_rows (command->op, command->rows) });
    for (guint y = 0; command->kind == COPY && y < command->rows; y++)
      memcpy (surface_plane_row (&command->planes[0], y),
          surface_plane_row (&command->planes[1], y), command->row_bytes);
    for (gsize i = 0;
         command->kind == FILL && i < command->row_bytes * command->rows; i++)
      surface_plane_row (&command->planes[0],
          i / command->row_bytes)[i % command->row_bytes] = command->pattern >>
          i % command->row_bytes % 2 * 8;
    g_free (command->params);
  }
}

static gpointer
lazy_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  return memset (g_malloc (size), 0xa5, size);
}

static void
lazy_free (GstSurfaceDevice *device, gpointer memory)
{
  g_free (memory);
}

static gboolean
lazy_copy (GstSurfaceDevice *device, GstSurfaceQueue queue,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *src, gsize row_bytes,
    guint rows, GError **error)
{
  return enqueue (device, queue,
      &(Command){ COPY, { resolve (dst), resolve (src) }, row_bytes, rows });
}

static gboolean
lazy_fill (GstSurfaceDevice *device, const GstSurfaceAddress *dst,
    gsize row_bytes, guint rows, guint16 pattern, GError **error)
{
  return enqueue (device, GST_SURFACE_QUEUE_COMPUTE,
      &(Command){ FILL, { resolve (dst) }, row_bytes, rows, pattern });
}

static gboolean
lazy_launch (GstSurfaceDevice *device, const SurfaceOp *op, gpointer function,
    const GstSurfaceCall *call, GError **error)
{
  Command command = { LAUNCH, .row_bytes = call->width, .rows = call->height,
    .op = op };

  for (guint i = 0; i < op->n_planes; i++)
    command.planes[i] = resolve (&call->planes[i]);
  command.params = g_memdup2 (call->params, op->params_size);
  return enqueue (device, GST_SURFACE_QUEUE_COMPUTE, &command);
}

static gboolean
lazy_record_event (GstSurfaceDevice *device, GstSurfaceQueue queue,
    gpointer *event, GError **error)
{
  TestLazyDevice *self = SELF (device);

  if (!*event)
    *event = g_new (Event, 1);

  g_mutex_lock (&self->lock);
  *(Event *) *event =
      (Event){ queue, self->done[queue] + self->commands[queue].length };
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
lazy_enqueue_wait (GstSurfaceDevice *device, GstSurfaceQueue queue,
    gpointer event, GError **error)
{
  return enqueue (device, queue, &(Command){ WAIT, .event = *(Event *) event });
}

static gboolean
lazy_wait_event (GstSurfaceDevice *device, gpointer event, GError **error)
{
  g_mutex_lock (&SELF (device)->lock);
  run_until (SELF (device), *(Event *) event);
  g_mutex_unlock (&SELF (device)->lock);
  return TRUE;
}

static gboolean
lazy_event_is_done (GstSurfaceDevice *device, gpointer event)
{
  return FALSE;
}

static void
lazy_free_event (GstSurfaceDevice *device, gpointer event)
{
  g_free (event);
}

/* The kernels need no loading. */

static gpointer
lazy_load (GstSurfaceDevice *device, const SurfaceOp *op, GError **error)
{
  return device;
}

static void
lazy_unload (GstSurfaceDevice *device, gpointer function)
{
}

/* Waits that nothing came after are still there. */
static void
test_lazy_device_finalize (GObject *object)
{
  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++)
    g_queue_clear_full (&SELF (object)->commands[i], g_free);
  G_OBJECT_CLASS (test_lazy_device_parent_class)->finalize (object);
}

static void
test_lazy_device_class_init (TestLazyDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = test_lazy_device_finalize;
  device_class->launch = lazy_launch;
  device_class->alloc = lazy_alloc;
  device_class->free = lazy_free;
  device_class->copy = lazy_copy;
  device_class->fill = lazy_fill;
  device_class->record_event = lazy_record_event;
  device_class->enqueue_wait = lazy_enqueue_wait;
  device_class->wait_event = lazy_wait_event;
  device_class->event_is_done = lazy_event_is_done;
  device_class->free_event = lazy_free_event;
  device_class->load = lazy_load;
  device_class->unload = lazy_unload;
}

static void
test_lazy_device_init (TestLazyDevice *self)
{
  self->parent.backend = GST_SURFACE_BACKEND_OPENCL;
  self->parent.description = g_strdup ("the lazy test device");
  self->parent.is_gpu = TRUE;
  self->parent.pitch_align = 32;
}

GstSurfaceDevice *
test_lazy_device_new (void)
{
  return gst_object_ref_sink (g_object_new (TEST_TYPE_LAZY_DEVICE, NULL));
}
