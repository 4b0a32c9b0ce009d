/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacebatcher.h"
#include "gstsurfacedebug.h"

#include <kernels/runtime/stream.h>
#include <stdatomic.h>

/* Rounds of launching that a streaming thread does for others, before it leaves
 * them to a thread of the batcher's. */
#define MAX_OWN_ROUNDS 3

/* When this many launches have come at gaps of less than RUSH_US, a stream
 * prepares its next frame while the batcher's thread launches. That thread
 * sleeps again at the first longer gap. */
#define RUSH_LAUNCHES 16
#define RUSH_US 15

/* Waves are taken a few at a time. While streams share them, a backlog is taken
 * only as the GPU gets through it, so that it stays open for others to join. */
#define WAVES_IN_ROUND 3
#define MAX_PACING_US 300

/* The lock is held for nanoseconds, and sleeping on it takes microseconds. But
 * with more threads than cores, its holder may be waiting for a spinner's core.
 */
#define MAX_SPINS 20
#define MAX_PAUSES 64

#define CACHE_LINE 64

typedef struct _Launch Launch;

/* Its sender frees it: on another thread that would cost more than launching.
 */
struct _Launch
{
  GList sent;
  Launch *next;
  guint64 point;
  GError **failure;
  GstSurfaceCall call;
  guint64 params[];
};

/* Launches of one op, none of which depends on another. A wave is one point on
 * the queue. */
typedef struct
{
  const SurfaceOp *op;
  gpointer function;
} Wave;

/* What a round of launching leaves. */
typedef enum
{
  ROUND_WAS_EMPTY,
  ROUND_CAUGHT_UP,
  ROUND_LEFT_WAVES,
  ROUND_LEFT_SHARED_WAVES, /* and ends with an event, to pace them by */
} Round;

struct _GstSurfaceBatcher
{
  GstSurfaceDevice *device;
  GstSurfaceQueue *queue;
  GThreadPool *thread;
  GPtrArray *sorted; /* the launching thread's: each wave's launches so far */

  /* All that a launch changes shares the lock's cache line. */
  _Alignas(CACHE_LINE) GMutex lock;
  Launch *_Atomic waiting;
  GArray *waves;
  guint64 taken; /* the point before the first of the waves */
  _Atomic gint64 last_us; /* when the last launch came */
  guint rush;
  gboolean is_launching;
};

static void
lock (GstSurfaceBatcher *self)
{
  for (guint i = 0; i < MAX_SPINS; i++) {
    if (g_mutex_trylock (&self->lock))
      return;
    for (guint j = 0; j < MIN (8 * (i + 1), MAX_PAUSES); j++)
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
launch_together (
    GstSurfaceBatcher *self, const Wave *wave, Launch **launches, guint n)
{
  const GstSurfaceCall *calls[SURFACE_MAX_BATCH];
  GError *error = NULL;

  for (guint i = 0; i < n; i++)
    calls[i] = &launches[i]->call;
  if (GST_SURFACE_DEVICE_GET_CLASS (self->device)
          ->launch (self->device,
              gst_surface_queue_get_handle (self->queue, NULL), wave->op,
              wave->function, calls, n, &error)) {
    GST_SURFACE_COUNT (batches, 1);
    GST_SURFACE_COUNT (batched_launches, n);
  } else if (n == 1) {
    fail (launches[0], error);
  } else {
    g_error_free (error);
    for (guint i = 0; i < n; i++)
      launch_together (self, wave, &launches[i], 1);
  }
}

static void
launch_wave (GstSurfaceBatcher *self, const Wave *wave, Launch *launches,
    GstSurfaceSubmitFlags flags)
{
  const guint limit = GST_SURFACE_DEVICE_GET_CLASS (self->device)
                          ->get_batch_limit (
                              self->device, wave->op, wave->function);
  GstSurfaceFence fence;

  while (launches) {
    Launch *batch[SURFACE_MAX_BATCH];
    guint n = 0;

    for (; launches && n < limit; launches = launches->next)
      batch[n++] = launches;
    launch_together (self, wave, batch, n);
  }

  /* If this fails the device is lost, and every wait says so. */
  gst_surface_queue_submit (self->queue, flags, &fence, NULL);
}

/* Takes the lock as held, and releases it. */
static Round
launch_round (GstSurfaceBatcher *self)
{
  Launch *waiting = atomic_exchange (&self->waiting, NULL);
  const guint64 first = self->taken + 1;
  const guint n_waves = self->waves->len, n = MIN (n_waves, WAVES_IN_ROUND);
  Round round = n < n_waves ? ROUND_LEFT_WAVES : ROUND_CAUGHT_UP;
  Wave waves[WAVES_IN_ROUND];

  for (guint i = 0; i < n; i++)
    waves[i] = g_array_index (self->waves, Wave, i);
  g_array_remove_range (self->waves, 0, n);
  self->taken += n;
  self->is_launching = n > 0;
  g_mutex_unlock (&self->lock);
  if (n == 0)
    return ROUND_WAS_EMPTY;

  g_ptr_array_set_size (self->sorted, (gint) n_waves);
  while (waiting) {
    Launch *launch = waiting;

    for (guint line = 1; line < 5; line++)
      __builtin_prefetch ((guint8 *) launch + (gsize) line * CACHE_LINE);
    waiting = launch->next;
    launch->next = self->sorted->pdata[launch->point - first];
    self->sorted->pdata[launch->point - first] = launch;
  }
  for (guint i = 0; i < n; i++) {
    Launch *launches = g_ptr_array_remove_index (self->sorted, 0);

    if (round == ROUND_LEFT_WAVES && launches->next)
      round = ROUND_LEFT_SHARED_WAVES;
    launch_wave (self, &waves[i], launches,
        i + 1 == n && round == ROUND_LEFT_SHARED_WAVES ?
            GST_SURFACE_SUBMIT_AWAITED :
            GST_SURFACE_SUBMIT_PLAIN);
  }
  return round;
}

/* Needs the lock. Returns the point of the first wave of @op that comes @after
 * the one given. Streams that run the same ops so fall into step. */
static guint64
find_wave (GstSurfaceBatcher *self, const SurfaceOp *op, gpointer function,
    guint64 after)
{
  guint i = after > self->taken ? after - self->taken : 0;

  while (i < self->waves->len && g_array_index (self->waves, Wave, i).op != op)
    i++;
  if (i == self->waves->len)
    g_array_append_vals (self->waves, &(Wave){ op, function }, 1);

  return self->taken + i + 1;
}

static void
launch_until_idle (gpointer data, gpointer user_data)
{
  GstSurfaceBatcher *self = data;
  g_auto (GstSurfaceDeviceScope) scope G_GNUC_UNUSED =
      gst_surface_device_enter (self->device);
  GstSurfaceFence previous = { NULL };
  Round round;

  for (lock (self); (round = launch_round (self)) != ROUND_WAS_EMPTY;
       lock (self)) {
    const gint64 start = g_get_monotonic_time ();

    if (round == ROUND_LEFT_SHARED_WAVES) {
      while (!gst_surface_fence_poll (&previous) &&
          g_get_monotonic_time () - start < MAX_PACING_US) {
        for (guint i = 0; i < MAX_PAUSES; i++)
          SURFACE_SPIN_PAUSE ();
      }
      previous = gst_surface_queue_get_end (self->queue);
    } else if (round == ROUND_CAUGHT_UP) {
      while (
          !self->waiting && g_get_monotonic_time () - self->last_us < RUSH_US)
        SURFACE_SPIN_PAUSE ();
    }
  }
}

GstSurfaceBatcher *
gst_surface_batcher_new (GstSurfaceDevice *device)
{
  GstSurfaceBatcher *self = g_aligned_alloc0 (1, sizeof *self, CACHE_LINE);

  self->device = device;
  self->queue = gst_surface_queue_new (device, TRUE);
  self->thread = g_thread_pool_new (launch_until_idle, NULL, 1, FALSE, NULL);
  self->waves = g_array_new (FALSE, FALSE, sizeof (Wave));
  self->sorted = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
gst_surface_batcher_free (GstSurfaceBatcher *self)
{
  g_thread_pool_free (self->thread, FALSE, TRUE);
  gst_surface_queue_free (self->queue);
  g_array_unref (self->waves);
  g_ptr_array_unref (self->sorted);
  g_mutex_clear (&self->lock);
  g_aligned_free (self);
}

GstSurfaceQueue *
gst_surface_batcher_get_queue (GstSurfaceBatcher *self)
{
  return self->queue;
}

gboolean
gst_surface_batcher_launch (GstSurfaceBatcher *self, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *call, guint64 after, GQueue *sent,
    GError **failure, GstSurfaceFence *fence, GError **error)
{
  const gint64 now = g_get_monotonic_time ();
  GError *own_failure = NULL;
  gboolean is_first;
  Launch *launch;

  *fence = (GstSurfaceFence){ NULL };
  if (!gst_surface_queue_get_handle (self->queue, error))
    return FALSE;

  while (sent->head &&
      gst_surface_fence_is_reached (&(GstSurfaceFence){
          self->queue, ((Launch *) sent->head->data)->point }))
    g_free (g_queue_pop_head_link (sent));

  launch = g_malloc (sizeof *launch + op->params_size);
  *launch = (Launch){ .sent.data = launch, .failure = failure, .call = *call };
  launch->call.params = memcpy (launch->params, call->params, op->params_size);
  g_queue_push_tail_link (sent, &launch->sent);

  lock (self);
  launch->point = find_wave (self, op, function, after);
  launch->next = self->waiting;
  atomic_store_explicit (&self->waiting, launch, memory_order_relaxed);
  *fence = (GstSurfaceFence){ self->queue, launch->point };

  self->rush = now - self->last_us < RUSH_US ?
      MIN (self->rush + 1, 8 * RUSH_LAUNCHES) :
      self->rush / 2;
  atomic_store_explicit (&self->last_us, now, memory_order_relaxed);

  is_first = !self->is_launching;
  self->is_launching = TRUE;
  if (!is_first || self->rush >= RUSH_LAUNCHES) {
    g_mutex_unlock (&self->lock);
    if (is_first)
      g_thread_pool_push (self->thread, self, NULL);
    return TRUE;
  }

  launch->failure = &own_failure;
  for (guint round = 1; launch_round (self) != ROUND_WAS_EMPTY; round++) {
    lock (self);
    if (round == MAX_OWN_ROUNDS && self->waves->len > 0) {
      g_mutex_unlock (&self->lock);
      g_thread_pool_push (self->thread, self, NULL);
      break;
    }
  }

  if (own_failure)
    g_propagate_error (error, own_failure);
  return own_failure == NULL;
}
