/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lazydevice.h"

#include <string.h>

typedef struct
{
  GQueue commands;
  guint64 done;
} Queue;

typedef struct
{
  Queue *queue;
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
  gboolean is_native;
} Command;

struct _TestLazyDevice
{
  GstSurfaceDevice parent;

  GMutex lock;
  GCond cond;
  GPtrArray *queues;
  gboolean stalls_native;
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
enqueue (GstSurfaceDevice *device, Queue *queue, const Command *command)
{
  g_mutex_lock (&SELF (device)->lock);
  g_queue_push_tail (&queue->commands, g_memdup2 (command, sizeof *command));
  g_mutex_unlock (&SELF (device)->lock);
  return TRUE;
}

static void
run_command (const Command *command)
{
  if (command->kind == LAUNCH && !command->is_native)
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
}

/* Returns FALSE if it comes to a stalled kernel. */
static gboolean
run_until (TestLazyDevice *self, Event event)
{
  for (Queue *queue = event.queue; queue->done < event.position;
       queue->done++) {
    Command *command = g_queue_peek_head (&queue->commands);

    if (command->kind == WAIT ? !run_until (self, command->event) :
                                command->is_native && self->stalls_native)
      return FALSE;
    run_command (command);
    g_free (command->params);
    g_free (g_queue_pop_head (&queue->commands));
  }
  return TRUE;
}

static gpointer
lazy_new_queue (GstSurfaceDevice *device, gboolean urgent, GError **error)
{
  Queue *queue = g_new0 (Queue, 1);

  g_mutex_lock (&SELF (device)->lock);
  g_ptr_array_add (SELF (device)->queues, queue);
  g_mutex_unlock (&SELF (device)->lock);
  return queue;
}

/* Events may still name it, so it goes with the device. */
static void
lazy_free_queue (GstSurfaceDevice *device, gpointer queue)
{
}

static gboolean
lazy_alloc_pinned (
    GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned)
{
  pinned->data = pinned->on_device = g_malloc (size);
  return TRUE;
}

static void
lazy_free_pinned (GstSurfaceDevice *device, const GstSurfacePinned *pinned)
{
  g_free (pinned->data);
}

static gpointer
lazy_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  return memset (g_malloc (size), 0xa5, size);
}

static void
lazy_free (GstSurfaceDevice *device, gpointer memory, gsize reusable)
{
  g_free (memory);
}

static gboolean
lazy_copy (GstSurfaceDevice *device, gpointer queue,
    GstSurfaceDirection direction, const GstSurfaceAddress *dst,
    const GstSurfaceAddress *src, gsize row_bytes, guint rows, GError **error)
{
  return enqueue (device, queue,
      &(Command){ COPY, { resolve (dst), resolve (src) }, row_bytes, rows });
}

static gboolean
lazy_fill (GstSurfaceDevice *device, gpointer queue,
    const GstSurfaceAddress *dst, gsize row_bytes, guint rows, guint16 pattern,
    GError **error)
{
  return enqueue (device, queue,
      &(Command){ FILL, { resolve (dst) }, row_bytes, rows, pattern });
}

/* A batch runs backwards, so that an order among its calls is missed. */
static gboolean
lazy_launch (GstSurfaceDevice *device, gpointer queue, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *const *calls, guint n_calls,
    GError **error)
{
  while (n_calls > 0) {
    const GstSurfaceCall *call = calls[--n_calls];
    Command command = { LAUNCH, .row_bytes = call->width, .rows = call->height,
      .op = op, .is_native = surface_op_is_native (op) };

    for (guint i = 0; i < op->n_planes; i++)
      command.planes[i] = resolve (&call->planes[i]);
    command.params = g_memdup2 (call->params, op->params_size);
    enqueue (device, queue, &command);
  }
  return TRUE;
}

static guint
lazy_get_batch_limit (
    GstSurfaceDevice *device, const SurfaceOp *op, gpointer function)
{
  return 5;
}

static gboolean
lazy_record_event (
    GstSurfaceDevice *device, gpointer queue, gpointer *event, GError **error)
{
  TestLazyDevice *self = SELF (device);

  if (!*event)
    *event = g_new (Event, 1);

  g_mutex_lock (&self->lock);
  *(Event *) *event = (Event){ queue,
    ((Queue *) queue)->done + ((Queue *) queue)->commands.length };
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
lazy_enqueue_wait (
    GstSurfaceDevice *device, gpointer queue, gpointer event, GError **error)
{
  return enqueue (device, queue, &(Command){ WAIT, .event = *(Event *) event });
}

static gboolean
lazy_wait_event (GstSurfaceDevice *device, gpointer event, GError **error)
{
  g_mutex_lock (&SELF (device)->lock);
  while (!run_until (SELF (device), *(Event *) event))
    g_cond_wait (&SELF (device)->cond, &SELF (device)->lock);
  g_mutex_unlock (&SELF (device)->lock);
  return TRUE;
}

static gboolean
lazy_event_is_done (GstSurfaceDevice *device, gpointer data)
{
  const Event *event = data;
  gboolean done;

  g_mutex_lock (&SELF (device)->lock);
  done = event->queue->done >= event->position;
  g_mutex_unlock (&SELF (device)->lock);
  return done;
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
free_queue (gpointer data)
{
  g_autofree Queue *queue = data;

  g_queue_clear_full (&queue->commands, g_free);
}

static void
test_lazy_device_finalize (GObject *object)
{
  g_ptr_array_unref (SELF (object)->queues);
  G_OBJECT_CLASS (test_lazy_device_parent_class)->finalize (object);
}

static void
test_lazy_device_class_init (TestLazyDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = test_lazy_device_finalize;
  device_class->launch = lazy_launch;
  device_class->get_batch_limit = lazy_get_batch_limit;
  device_class->new_queue = lazy_new_queue;
  device_class->free_queue = lazy_free_queue;
  device_class->alloc_pinned = lazy_alloc_pinned;
  device_class->free_pinned = lazy_free_pinned;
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
  self->queues = g_ptr_array_new_with_free_func (free_queue);
}

GstSurfaceDevice *
test_lazy_device_new (void)
{
  return gst_object_ref_sink (g_object_new (TEST_TYPE_LAZY_DEVICE, NULL));
}

void
test_lazy_device_stall (GstSurfaceDevice *device, gboolean stalls)
{
  g_mutex_lock (&SELF (device)->lock);
  SELF (device)->stalls_native = stalls;
  g_cond_broadcast (&SELF (device)->cond);
  g_mutex_unlock (&SELF (device)->lock);
}
