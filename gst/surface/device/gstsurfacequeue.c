/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacequeue.h"

#include <stdatomic.h>

/* A queue gets an event at least this often. One between every two 4K kernels
 * would cost an H100 about a tenth of their time. */
#define MARK_INTERVAL 8

/* Where a driver's own wait spins, ours sleeps between polls. Waking takes
 * longer than a small frame does, so it spins for the first microseconds, and
 * about the time at which the previous wait ended. */
#define FIRST_SPIN_US 50
#define LAST_SPIN_US 80
#define MAX_SLEEP_US 1000

/* An event that stands for the work up to @point. One of its waiters asks the
 * driver, and the others sleep until that one is done. */
typedef struct
{
  GList link;
  guint64 point;
  gpointer event;
  guint users;
  gboolean is_watched;
  GCond watched;
} Mark;

struct _GstSurfaceQueue
{
  GstSurfaceDevice *device;
  gboolean urgent;
  _Atomic gpointer handle;
  _Atomic guint64 submitted, finished, open_until;
  _Atomic gint64 last_wait_us;

  GMutex lock;
  gpointer own_handle;
  guint64 marked;
  GQueue marks, spare_marks; /* oldest first */
  GstSurfaceFence ordered_after[4]; /* the last few that it has waited for */
  guint n_orders;
};

#define BACKEND(self) GST_SURFACE_DEVICE_GET_CLASS ((self)->device)
#define LOCK_FOR_SCOPE(self)                                           \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new ( \
      &(self)->lock)

GstSurfaceQueue *
gst_surface_queue_new (GstSurfaceDevice *device, gboolean urgent)
{
  GstSurfaceQueue *self = g_new0 (GstSurfaceQueue, 1);

  self->device = device;
  self->urgent = urgent;
  g_mutex_init (&self->lock);
  return self;
}

static void
free_marks (GstSurfaceQueue *self, GQueue *marks)
{
  while (marks->head) {
    Mark *mark = g_queue_pop_head_link (marks)->data;

    if (mark->event)
      BACKEND (self)->free_event (self->device, mark->event);
    g_cond_clear (&mark->watched);
    g_free (mark);
  }
}

void
gst_surface_queue_free (GstSurfaceQueue *self)
{
  gst_surface_fence_wait (&(GstSurfaceFence){ self, self->submitted }, NULL);
  free_marks (self, &self->marks);
  free_marks (self, &self->spare_marks);
  if (self->own_handle)
    BACKEND (self)->free_queue (self->device, self->own_handle);
  g_mutex_clear (&self->lock);
  g_free (self);
}

GstSurfaceDevice *
gst_surface_queue_get_device (GstSurfaceQueue *self)
{
  return self->device;
}

gpointer
gst_surface_queue_get_handle (GstSurfaceQueue *self, GError **error)
{
  if (!self->handle) {
    LOCK_FOR_SCOPE (self);

    if (!self->own_handle)
      self->own_handle = BACKEND (self)->new_queue (
          self->device, self->urgent, error);
    self->handle = self->own_handle;
  }
  return self->handle;
}

void
gst_surface_queue_stand_for (GstSurfaceQueue *self, gpointer handle)
{
  LOCK_FOR_SCOPE (self);

  self->handle = handle;
  memset (self->ordered_after, 0, sizeof self->ordered_after);
}

/* A point on the batcher's queue may be given out before it is submitted. To
 * wake its waiters would cost the launching thread more than launching does. */
static void
wait_until_submitted (GstSurfaceQueue *self, guint64 point, gboolean patient)
{
  for (gint64 start = 0; self->submitted < point;) {
    const gint64 now = g_get_monotonic_time ();

    start = start ? start : now;
    if (patient || now - start > FIRST_SPIN_US)
      g_usleep (CLAMP ((now - start) / 2, 1, MAX_SLEEP_US));
  }
}

/* The functions from here to wait_for_event() need the lock. */

static Mark *
add_mark (GstSurfaceQueue *self, GError **error)
{
  Mark *mark;

  if (self->spare_marks.head) {
    mark = g_queue_pop_head_link (&self->spare_marks)->data;
  } else {
    mark = g_new0 (Mark, 1);
    mark->link.data = mark;
    g_cond_init (&mark->watched);
  }

  if (!BACKEND (self)->record_event (
          self->device, self->handle, &mark->event, error)) {
    g_queue_push_head_link (&self->spare_marks, &mark->link);
    return NULL;
  }

  mark->point = self->marked = self->submitted;
  g_queue_push_tail_link (&self->marks, &mark->link);
  return mark;
}

/* The earliest mark that covers @point. */
static Mark *
get_mark (GstSurfaceQueue *self, guint64 point, GError **error)
{
  for (GList *l = self->marks.head; l; l = l->next) {
    if (((Mark *) l->data)->point >= point)
      return l->data;
  }
  return add_mark (self, error);
}

static void
set_finished (GstSurfaceQueue *self, guint64 point)
{
  Mark *oldest;

  self->finished = MAX (self->finished, point);
  while ((oldest = g_queue_peek_head (&self->marks)) &&
      oldest->point <= self->finished && oldest->users == 0)
    g_queue_push_head_link (
        &self->spare_marks, g_queue_pop_head_link (&self->marks));
}

/* Sets *@mark to one for @point, which the caller then uses, or to NULL if the
 * point has been reached. */
static gboolean
use_mark (GstSurfaceQueue *self, guint64 point, Mark **mark, GError **error)
{
  *mark = NULL;
  if (point <= self->finished)
    return TRUE;

  *mark = get_mark (self, point, error);
  if (*mark)
    (*mark)->users++;
  return *mark != NULL;
}

static gboolean
wait_for_event (
    GstSurfaceQueue *self, gpointer event, gboolean patient, GError **error)
{
  const gint64 start = g_get_monotonic_time (), expected = self->last_wait_us;
  gint64 elapsed = 0;

  while (self->device->wait_spins &&
      !BACKEND (self)->event_is_done (self->device, event)) {
    elapsed = g_get_monotonic_time () - start;
    if (patient ||
        (elapsed > FIRST_SPIN_US && ABS (elapsed - expected) > LAST_SPIN_US))
      g_usleep (CLAMP (elapsed / 32, 1, MAX_SLEEP_US));
  }
  if (!patient && elapsed > FIRST_SPIN_US)
    self->last_wait_us = elapsed;
  return BACKEND (self)->wait_event (self->device, event, error);
}

gboolean
gst_surface_queue_submit (GstSurfaceQueue *self, GstSurfaceSubmitFlags flags,
    GstSurfaceFence *fence, GError **error)
{
  LOCK_FOR_SCOPE (self);

  *fence = (GstSurfaceFence){ self, ++self->submitted };
  if (flags & GST_SURFACE_SUBMIT_OPEN_ENDED)
    self->open_until = fence->point;

  return (!(flags & GST_SURFACE_SUBMIT_AWAITED) &&
             fence->point - self->marked < MARK_INTERVAL) ||
      add_mark (self, error);
}

GstSurfaceFence
gst_surface_queue_get_end (GstSurfaceQueue *self)
{
  return (GstSurfaceFence){ self, self->submitted };
}

static gboolean
is_ordered_after (GstSurfaceQueue *self, const GstSurfaceFence *fence)
{
  LOCK_FOR_SCOPE (self);

  for (guint i = 0; i < G_N_ELEMENTS (self->ordered_after); i++) {
    if (self->ordered_after[i].queue == fence->queue &&
        self->ordered_after[i].point >= fence->point)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_surface_queue_order (
    GstSurfaceQueue *self, const GstSurfaceFence *fence, GError **error)
{
  GstSurfaceQueue *other = fence->queue;
  GstSurfaceFence covered = *fence;
  gpointer handle;
  gboolean ok;
  Mark *mark;

  if (other == self || gst_surface_fence_is_reached (fence) ||
      is_ordered_after (self, fence))
    return TRUE;

  handle = gst_surface_queue_get_handle (self, error);
  if (!handle)
    return FALSE;

  wait_until_submitted (other, fence->point, FALSE);
  g_mutex_lock (&other->lock);
  ok = use_mark (other, fence->point, &mark, error);
  if (mark) {
    ok = BACKEND (self)->enqueue_wait (
        self->device, handle, mark->event, error);
    covered.point = mark->point;
    mark->users--;
  }
  g_mutex_unlock (&other->lock);

  if (ok) {
    LOCK_FOR_SCOPE (self);

    self->ordered_after[self->n_orders++ % G_N_ELEMENTS (self->ordered_after)] =
        covered;
    if (gst_surface_fence_is_open_ended (&covered))
      self->open_until = self->submitted + 1;
  }
  return ok;
}

static gboolean
wait_for_fence (const GstSurfaceFence *fence, gboolean patient, GError **error)
{
  GstSurfaceQueue *self = fence->queue;
  gboolean ok;
  Mark *mark;

  if (gst_surface_fence_is_reached (fence))
    return TRUE;

  wait_until_submitted (self, fence->point, patient);
  g_mutex_lock (&self->lock);
  ok = use_mark (self, fence->point, &mark, error);
  while (mark && mark->is_watched)
    g_cond_wait (&mark->watched, &self->lock);

  if (mark && self->finished < mark->point) {
    mark->is_watched = TRUE;
    g_mutex_unlock (&self->lock);
    ok = wait_for_event (self, mark->event, patient, error);
    g_mutex_lock (&self->lock);
    mark->is_watched = FALSE;
    if (mark->users > 1)
      g_cond_broadcast (&mark->watched);
  }

  if (mark) {
    mark->users--;
    set_finished (self, ok ? mark->point : 0);
  }
  g_mutex_unlock (&self->lock);

  return ok;
}

gboolean
gst_surface_fence_wait (const GstSurfaceFence *fence, GError **error)
{
  return wait_for_fence (fence, FALSE, error);
}

gboolean
gst_surface_fence_wait_patiently (const GstSurfaceFence *fence, GError **error)
{
  return wait_for_fence (fence, TRUE, error);
}

gboolean
gst_surface_fence_is_reached (const GstSurfaceFence *fence)
{
  return !fence->queue || fence->point <= fence->queue->finished;
}

gboolean
gst_surface_fence_poll (const GstSurfaceFence *fence)
{
  GstSurfaceQueue *self = fence->queue;

  if (!gst_surface_fence_is_reached (fence) &&
      fence->point <= self->submitted) {
    LOCK_FOR_SCOPE (self);
    Mark *mark = fence->point > self->finished ?
        get_mark (self, fence->point, NULL) :
        NULL;

    if (mark && BACKEND (self)->event_is_done (self->device, mark->event) &&
        BACKEND (self)->wait_event (self->device, mark->event, NULL))
      set_finished (self, mark->point);
  }
  return gst_surface_fence_is_reached (fence);
}

gboolean
gst_surface_fence_is_open_ended (const GstSurfaceFence *fence)
{
  return !gst_surface_fence_is_reached (fence) &&
      fence->queue->open_until > fence->queue->finished;
}
