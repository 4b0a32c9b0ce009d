/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacetimeline.h"

/* A kernel queue gets an event after this many launches, so that a wait for old
 * work need not also wait for new. An event between every two 4K kernels would
 * cost an H100 about a tenth of their time. Other queues get one each time. */
#define COMPUTE_MARK_INTERVAL 8

/* Submissions that a queue may have unfinished before the host waits. */
#define MAX_IN_FLIGHT 32

/* An event that stands for a queue's work up to @point. */
typedef struct
{
  GList link;
  guint64 point;
  gpointer event;
  guint waiters;
} Mark;

typedef struct
{
  guint64 submitted, marked, finished;
  guint64 ordered_after[GST_SURFACE_N_QUEUES];
  GQueue marks; /* oldest first */
} Queue;

struct _GstSurfaceTimeline
{
  GstSurfaceDevice *device;
  GMutex lock;
  Queue queues[GST_SURFACE_N_QUEUES];
  GQueue spare_marks;
};

typedef struct
{
  GstSurfaceTimeline *timeline;
  GstSurfaceFence fence;
  GDestroyNotify notify;
  gpointer data;
} Deferred;

/* One thread runs deferred calls, in order, for all devices: a call may drop
 * the last reference to its own. */
static struct
{
  GMutex lock;
  GCond cond;
  GThreadPool *pool;
  guint64 pushed, done;
  GPrivate is_current;
} reaper;

#define BACKEND(self) GST_SURFACE_DEVICE_GET_CLASS ((self)->device)

GstSurfaceTimeline *
gst_surface_timeline_new (GstSurfaceDevice *device)
{
  GstSurfaceTimeline *self = g_new0 (GstSurfaceTimeline, 1);

  self->device = device;
  g_mutex_init (&self->lock);
  return self;
}

static void
free_marks (GstSurfaceTimeline *self, GQueue *marks)
{
  while (marks->head) {
    Mark *mark = g_queue_pop_head_link (marks)->data;

    if (mark->event)
      BACKEND (self)->free_event (self->device, mark->event);
    g_free (mark);
  }
}

void
gst_surface_timeline_free (GstSurfaceTimeline *self)
{
  gst_surface_timeline_wait_idle (self, NULL);
  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++)
    free_marks (self, &self->queues[i].marks);
  free_marks (self, &self->spare_marks);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static Mark *
add_mark (GstSurfaceTimeline *self, GstSurfaceQueue index, GError **error)
{
  Queue *queue = &self->queues[index];
  Mark *mark;

  if (self->spare_marks.head) {
    mark = g_queue_pop_head_link (&self->spare_marks)->data;
  } else {
    mark = g_new0 (Mark, 1);
    mark->link.data = mark;
  }

  if (!BACKEND (self)->record_event (
          self->device, index, &mark->event, error)) {
    g_queue_push_head_link (&self->spare_marks, &mark->link);
    return NULL;
  }

  mark->point = queue->marked = queue->submitted;
  g_queue_push_tail_link (&queue->marks, &mark->link);
  return mark;
}

/* The earliest mark that covers @point. */
static Mark *
get_mark (GstSurfaceTimeline *self, GstSurfaceQueue index, guint64 point,
    GError **error)
{
  for (GList *l = self->queues[index].marks.head; l; l = l->next) {
    Mark *mark = l->data;

    if (mark->point >= point)
      return mark;
  }
  return add_mark (self, index, error);
}

static void
set_finished (GstSurfaceTimeline *self, Queue *queue, guint64 point)
{
  Mark *oldest;

  queue->finished = MAX (queue->finished, point);
  while ((oldest = g_queue_peek_head (&queue->marks)) &&
      oldest->point <= queue->finished && oldest->waiters == 0)
    g_queue_push_head_link (
        &self->spare_marks, g_queue_pop_head_link (&queue->marks));
}

/* Releases the lock while it waits. */
static gboolean
wait_for_point (GstSurfaceTimeline *self, GstSurfaceQueue index, guint64 point,
    GError **error)
{
  Queue *queue = &self->queues[index];
  gboolean ok;
  Mark *mark;

  if (point <= queue->finished)
    return TRUE;

  mark = get_mark (self, index, point, error);
  if (!mark)
    return FALSE;

  mark->waiters++;
  g_mutex_unlock (&self->lock);
  ok = BACKEND (self)->wait_event (self->device, mark->event, error);
  g_mutex_lock (&self->lock);
  mark->waiters--;

  if (ok)
    set_finished (self, queue, mark->point);
  return ok;
}

static gboolean
is_reached (GstSurfaceTimeline *self, const GstSurfaceFence *fence)
{
  gboolean reached = TRUE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < GST_SURFACE_N_QUEUES && reached; i++) {
    Mark *mark;

    if (fence->points[i] <= self->queues[i].finished)
      continue;

    mark = get_mark (self, i, fence->points[i], NULL);
    reached = mark && BACKEND (self)->event_is_done (self->device, mark->event);
    if (reached)
      set_finished (self, &self->queues[i], mark->point);
  }
  g_mutex_unlock (&self->lock);

  return reached;
}

gboolean
gst_surface_timeline_submit (GstSurfaceTimeline *self, GstSurfaceQueue index,
    GstSurfaceFence *fence, GError **error)
{
  guint interval = index == GST_SURFACE_QUEUE_COMPUTE ? COMPUTE_MARK_INTERVAL :
                                                        1;
  Queue *queue = &self->queues[index];
  gboolean ok = TRUE;

  g_mutex_lock (&self->lock);
  fence->points[index] = ++queue->submitted;
  if (queue->submitted - queue->marked >= interval)
    ok = add_mark (self, index, error) != NULL;
  if (ok && queue->submitted > MAX_IN_FLIGHT)
    ok = wait_for_point (self, index, queue->submitted - MAX_IN_FLIGHT, error);
  g_mutex_unlock (&self->lock);

  return ok;
}

gboolean
gst_surface_timeline_order (GstSurfaceTimeline *self, GstSurfaceQueue index,
    const GstSurfaceFence *fence, GError **error)
{
  guint64 *ordered_after = self->queues[index].ordered_after;
  gboolean ok = TRUE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < GST_SURFACE_N_QUEUES && ok; i++) {
    guint64 point = fence->points[i];
    Mark *mark;

    if (i == index || point <= self->queues[i].finished ||
        point <= ordered_after[i])
      continue;

    mark = get_mark (self, i, point, error);
    ok = mark &&
        BACKEND (self)->enqueue_wait (self->device, index, mark->event, error);
    if (ok)
      ordered_after[i] = mark->point;
  }
  g_mutex_unlock (&self->lock);

  return ok;
}

gboolean
gst_surface_timeline_wait (
    GstSurfaceTimeline *self, const GstSurfaceFence *fence, GError **error)
{
  gboolean ok = TRUE;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < GST_SURFACE_N_QUEUES && ok; i++)
    ok = wait_for_point (self, i, fence->points[i], error);
  g_mutex_unlock (&self->lock);

  return ok;
}

gboolean
gst_surface_timeline_wait_idle (GstSurfaceTimeline *self, GError **error)
{
  GstSurfaceFence everything;

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++)
    everything.points[i] = self->queues[i].submitted;
  g_mutex_unlock (&self->lock);

  return gst_surface_timeline_wait (self, &everything, error);
}

static void
run_deferred (gpointer data, gpointer user_data)
{
  g_autofree Deferred *deferred = data;

  /* If the wait fails the device is lost, and uses nothing any more. */
  gst_surface_timeline_wait (deferred->timeline, &deferred->fence, NULL);

  g_private_set (&reaper.is_current, &reaper);
  deferred->notify (deferred->data);
  g_private_set (&reaper.is_current, NULL);

  g_mutex_lock (&reaper.lock);
  reaper.done++;
  g_cond_broadcast (&reaper.cond);
  g_mutex_unlock (&reaper.lock);
}

void
gst_surface_timeline_defer (GstSurfaceTimeline *self,
    const GstSurfaceFence *fence, GDestroyNotify notify, gpointer data)
{
  Deferred deferred = { self, *fence, notify, data };

  if (is_reached (self, fence)) {
    notify (data);
    return;
  }

  g_mutex_lock (&reaper.lock);
  if (!reaper.pool)
    reaper.pool = g_thread_pool_new (run_deferred, NULL, 1, FALSE, NULL);
  reaper.pushed++;
  g_thread_pool_push (
      reaper.pool, g_memdup2 (&deferred, sizeof deferred), NULL);
  g_mutex_unlock (&reaper.lock);
}

gboolean
gst_surface_timeline_finish (GstSurfaceTimeline *self, GError **error)
{
  gboolean ok = gst_surface_timeline_wait_idle (self, error);

  if (!g_private_get (&reaper.is_current)) {
    guint64 ticket;

    g_mutex_lock (&reaper.lock);
    ticket = reaper.pushed;
    while (reaper.done < ticket)
      g_cond_wait (&reaper.cond, &reaper.lock);
    g_mutex_unlock (&reaper.lock);
  }
  return ok;
}
