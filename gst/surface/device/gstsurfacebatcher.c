/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacebatcher.h"
#include "gstsurfacedebug.h"

#include <kernels/runtime/stream.h>

/* Rounds of launching that a streaming thread does for others, before it leaves
 * them to a thread of the batcher's. */
#define MAX_OWN_ROUNDS 3

/* The lock is held for nanoseconds, and sleeping on it takes microseconds. */
#define MAX_SPINS 1000

typedef struct _Launch Launch;

struct _Launch
{
  Launch *next;
  guint64 point;
  const SurfaceOp *op;
  gpointer function;
  GError **failure;
  GstSurfaceCall call;
  guint64 params[];
};

/* Launches with the same point on the queue are a wave: none of them depends on
 * another, so they can go in any order, or together. */
struct _GstSurfaceBatcher
{
  GstSurfaceDevice *device;
  GstSurfaceQueue *queue;
  GThreadPool *thread;
  GPtrArray *waves; /* the launching thread's */

  GMutex lock;
  Launch *waiting;
  guint64 taken, last; /* points: the last of a taken launch, and of any */
  gboolean is_launching;
};

static void
lock (GstSurfaceBatcher *self)
{
  for (guint i = 0; i < MAX_SPINS; i++) {
    if (g_mutex_trylock (&self->lock))
      return;
    for (guint j = 0; j < 8; j++)
      SURFACE_SPIN_PAUSE ();
  }
  g_mutex_lock (&self->lock);
}

static void
fail (Launch *launch, GError *error)
{
  if (!g_atomic_pointer_compare_and_exchange (launch->failure, NULL, error))
    g_error_free (error);
}

/* If a batch fails, only those of its launches do that also fail alone. */
static void
launch_together (GstSurfaceBatcher *self, Launch **launches, guint n)
{
  const GstSurfaceCall *calls[SURFACE_MAX_BATCH];
  GError *error = NULL;

  for (guint i = 0; i < n; i++)
    calls[i] = &launches[i]->call;
  if (GST_SURFACE_DEVICE_GET_CLASS (self->device)
          ->launch (self->device,
              gst_surface_queue_get_handle (self->queue, NULL), launches[0]->op,
              launches[0]->function, calls, n, &error)) {
    GST_SURFACE_COUNT (batches, 1);
    GST_SURFACE_COUNT (batched_launches, n);
  } else if (n == 1) {
    fail (launches[0], error);
  } else {
    g_error_free (error);
    for (guint i = 0; i < n; i++)
      launch_together (self, &launches[i], 1);
  }
}

static void
launch_wave (GstSurfaceBatcher *self, Launch *wave)
{
  GstSurfaceFence fence;

  while (wave) {
    const SurfaceOp *op = wave->op;
    guint n = 0,
          limit = GST_SURFACE_DEVICE_GET_CLASS (self->device)
                      ->get_batch_limit (self->device, op, wave->function);
    Launch *batch[SURFACE_MAX_BATCH];

    for (Launch **link = &wave; *link && n < limit;) {
      if ((*link)->op == op) {
        batch[n++] = *link;
        *link = (*link)->next;
      } else {
        link = &(*link)->next;
      }
    }

    launch_together (self, batch, n);
    while (n > 0)
      g_free (batch[--n]);
  }

  /* If this fails the device is lost, and every wait says so. */
  gst_surface_queue_submit (
      self->queue, GST_SURFACE_SUBMIT_PLAIN, &fence, NULL);
}

/* Takes the lock as held, and releases it. Returns whether there was any. */
static gboolean
launch_waiting (GstSurfaceBatcher *self)
{
  Launch *waiting = g_steal_pointer (&self->waiting);
  const guint64 first = self->taken + 1;
  const guint n_waves = self->last - self->taken;

  self->taken = self->last;
  self->is_launching = waiting != NULL;
  g_mutex_unlock (&self->lock);
  if (!waiting)
    return FALSE;

  g_ptr_array_set_size (self->waves, (gint) n_waves);
  while (waiting) {
    Launch *launch = waiting;

    waiting = launch->next;
    launch->next = self->waves->pdata[launch->point - first];
    self->waves->pdata[launch->point - first] = launch;
  }
  for (guint i = 0; i < n_waves; i++)
    launch_wave (self, g_steal_pointer (&self->waves->pdata[i]));
  return TRUE;
}

static void
launch_until_idle (gpointer data, gpointer user_data)
{
  GstSurfaceBatcher *self = data;
  g_auto (GstSurfaceDeviceScope) scope G_GNUC_UNUSED =
      gst_surface_device_enter (self->device);

  do
    lock (self);
  while (launch_waiting (self));
}

GstSurfaceBatcher *
gst_surface_batcher_new (GstSurfaceDevice *device)
{
  GstSurfaceBatcher *self = g_new0 (GstSurfaceBatcher, 1);

  self->device = device;
  self->queue = gst_surface_queue_new (device, TRUE);
  self->thread = g_thread_pool_new (launch_until_idle, NULL, 1, FALSE, NULL);
  self->waves = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
gst_surface_batcher_free (GstSurfaceBatcher *self)
{
  g_thread_pool_free (self->thread, FALSE, TRUE);
  gst_surface_queue_free (self->queue);
  g_ptr_array_unref (self->waves);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GstSurfaceQueue *
gst_surface_batcher_get_queue (GstSurfaceBatcher *self)
{
  return self->queue;
}

gboolean
gst_surface_batcher_launch (GstSurfaceBatcher *self, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *call, guint64 after,
    GError **failure, GstSurfaceFence *fence, GError **error)
{
  GError *own_failure = NULL;
  gboolean is_first;
  Launch *launch;

  *fence = (GstSurfaceFence){ NULL };
  if (!gst_surface_queue_get_handle (self->queue, error))
    return FALSE;

  launch = g_malloc (sizeof *launch + op->params_size);
  *launch = (Launch){
    .op = op, .function = function, .failure = failure, .call = *call
  };
  launch->call.params = memcpy (launch->params, call->params, op->params_size);

  lock (self);
  launch->point = MAX (after, self->taken) + 1;
  launch->next = self->waiting;
  self->waiting = launch;
  self->last = MAX (self->last, launch->point);
  *fence = (GstSurfaceFence){ self->queue, launch->point };

  is_first = !self->is_launching;
  if (!is_first) {
    g_mutex_unlock (&self->lock);
    return TRUE;
  }

  launch->failure = &own_failure;
  for (guint round = 1; launch_waiting (self); round++) {
    lock (self);
    if (round == MAX_OWN_ROUNDS && self->waiting) {
      g_mutex_unlock (&self->lock);
      g_thread_pool_push (self->thread, self, NULL);
      break;
    }
  }

  if (own_failure)
    g_propagate_error (error, own_failure);
  return own_failure == NULL;
}
