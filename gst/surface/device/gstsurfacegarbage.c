/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacegarbage.h"
#include "gstsurfacelane.h"

/* Time for a stream that restarts to ask for its memory again. */
#define GRACE_US (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GstSurfaceDiscardFunc discard;
  gpointer data;
  gsize size;
  gint64 due;
} Item;

struct _GstSurfaceGarbage
{
  GstSurfaceDevice *device;
  GThreadPool *thread;

  GMutex lock;
  GCond closed;
  GQueue items; /* oldest first */
  gboolean is_running, is_closed;
};

/* Needs the lock. */
static gboolean
oldest_is_due (GstSurfaceGarbage *self)
{
  const Item *item = g_queue_peek_head (&self->items);

  return item && (self->is_closed || item->due <= g_get_monotonic_time ());
}

static void
discard_oldest (GstSurfaceGarbage *self)
{
  g_autofree Item *item = NULL;

  /* The driver would spin, and keep other threads out meanwhile. */
  gst_surface_device_wait_idle (self->device, NULL);

  g_mutex_lock (&self->lock);
  if (oldest_is_due (self))
    item = g_queue_pop_head (&self->items);
  g_mutex_unlock (&self->lock);

  if (item)
    item->discard (self->device, item->data);
}

static void
discard_all (gpointer data, gpointer user_data)
{
  GstSurfaceGarbage *self = data;
  const Item *oldest;

  g_mutex_lock (&self->lock);
  while ((oldest = g_queue_peek_head (&self->items))) {
    if (oldest_is_due (self)) {
      g_mutex_unlock (&self->lock);
      discard_oldest (self);
      g_mutex_lock (&self->lock);
    } else {
      g_cond_wait_until (&self->closed, &self->lock, oldest->due);
    }
  }
  self->is_running = FALSE;
  g_mutex_unlock (&self->lock);
}

GstSurfaceGarbage *
gst_surface_garbage_new (GstSurfaceDevice *device)
{
  GstSurfaceGarbage *self = g_new0 (GstSurfaceGarbage, 1);

  self->device = device;
  self->thread = g_thread_pool_new (discard_all, NULL, 1, FALSE, NULL);
  g_mutex_init (&self->lock);
  g_cond_init (&self->closed);
  return self;
}

void
gst_surface_garbage_free (GstSurfaceGarbage *self)
{
  g_mutex_lock (&self->lock);
  self->is_closed = TRUE;
  g_cond_signal (&self->closed);
  g_mutex_unlock (&self->lock);

  g_thread_pool_free (self->thread, FALSE, TRUE);
  g_cond_clear (&self->closed);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_surface_garbage_add (GstSurfaceGarbage *self, GstSurfaceDiscardFunc discard,
    gpointer data, gsize size)
{
  const Item item = { discard, data, size, g_get_monotonic_time () + GRACE_US };

  g_mutex_lock (&self->lock);
  g_queue_push_tail (&self->items, g_memdup2 (&item, sizeof item));
  if (!self->is_running)
    g_thread_pool_push (self->thread, self, NULL);
  self->is_running = TRUE;
  g_mutex_unlock (&self->lock);
}

/* The newest, so that what nobody needs grows old. */
gpointer
gst_surface_garbage_take (
    GstSurfaceGarbage *self, GstSurfaceDiscardFunc discard, gsize size)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (
      &self->lock);

  for (GList *l = self->items.tail; l && size > 0; l = l->prev) {
    Item *item = l->data;

    if (item->discard == discard && item->size == size) {
      gpointer data = item->data;

      g_queue_delete_link (&self->items, l);
      g_free (item);
      return data;
    }
  }
  return NULL;
}

gboolean
gst_surface_garbage_is_pending (GstSurfaceGarbage *self)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (
      &self->lock);

  return self->is_running;
}
