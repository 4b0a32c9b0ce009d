/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacerelease.h"

typedef struct
{
  GstSurfaceFence fence;
  GDestroyNotify notify;
  gpointer data;
} Call;

/* A queue's calls. It is no part of the queue, as a call may drop the last
 * reference to the device. */
typedef struct
{
  GstSurfaceQueue *queue;
  GstSurfaceDevice *device;
  GQueue calls; /* the first is being waited for, or is running */
  gboolean is_running;
} Line;

static struct
{
  GMutex lock;
  GCond cond;
  GThreadPool *pool;
  GSList *lines; /* those that have calls */
  GPrivate is_current;
} releases;

static void
run_line (gpointer data, gpointer user_data)
{
  g_autofree Line *line = data;
  Call *call;

  g_private_set (&releases.is_current, line);
  g_mutex_lock (&releases.lock);
  while ((call = g_queue_peek_head (&line->calls))) {
    g_mutex_unlock (&releases.lock);
    /* If the wait fails the device is lost, and uses nothing any more. */
    gst_surface_fence_wait (&call->fence, NULL);

    g_mutex_lock (&releases.lock);
    line->is_running = TRUE;
    g_mutex_unlock (&releases.lock);
    call->notify (call->data);

    g_mutex_lock (&releases.lock);
    line->is_running = FALSE;
    g_free (g_queue_pop_head (&line->calls));
    g_cond_broadcast (&releases.cond);
  }
  releases.lines = g_slist_remove (releases.lines, line);
  g_mutex_unlock (&releases.lock);
  g_private_set (&releases.is_current, NULL);
}

void
gst_surface_release_after (
    const GstSurfaceFence *fence, GDestroyNotify notify, gpointer data)
{
  const Call call = { *fence, notify, data };
  GstSurfaceDevice *device;
  Line *line = NULL;

  if (gst_surface_fence_poll (fence)) {
    notify (data);
    return;
  }

  device = gst_surface_queue_get_device (fence->queue);
  g_mutex_lock (&releases.lock);
  for (GSList *l = releases.lines; l && !line; l = l->next) {
    Line *candidate = l->data;

    line = candidate->queue == fence->queue && candidate->device == device ?
        candidate :
        NULL;
  }
  if (!line) {
    line = g_memdup2 (&(Line){ fence->queue, device }, sizeof *line);
    releases.lines = g_slist_prepend (releases.lines, line);
    if (!releases.pool)
      releases.pool = g_thread_pool_new (run_line, NULL, -1, FALSE, NULL);
    g_thread_pool_push (releases.pool, line, NULL);
  }
  g_queue_push_tail (&line->calls, g_memdup2 (&call, sizeof call));
  g_mutex_unlock (&releases.lock);
}

static gboolean
is_due (const Line *line, GstSurfaceDevice *device)
{
  return line->device == device &&
      (line->is_running ||
          gst_surface_fence_poll (&((Call *) line->calls.head->data)->fence));
}

/* Other streams go on adding calls, which are not waited for without end. */
void
gst_surface_release_settle (GstSurfaceDevice *device)
{
  guint budget = 0;

  if (g_private_get (&releases.is_current))
    return;

  g_mutex_lock (&releases.lock);
  for (GSList *l = releases.lines; l; l = l->next)
    budget += 4 * ((Line *) l->data)->calls.length;

  for (GSList *l = releases.lines; l && budget > 0;) {
    if (is_due (l->data, device)) {
      g_cond_wait (&releases.cond, &releases.lock);
      budget--;
      l = releases.lines;
    } else {
      l = l->next;
    }
  }
  g_mutex_unlock (&releases.lock);
}
