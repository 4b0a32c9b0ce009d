/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacelane.h"
#include "gstsurfacebatcher.h"
#include "gstsurfacerelease.h"

/* After each stride of work a lane waits until no more than the limit is in
 * flight. A stream that outruns its device so sleeps once for many frames. */
#define STRIDE 16
#define STRIDES_IN_FLIGHT 2

/* Small launches in a row after which a stream joins the batches. */
#define SETTLING_LAUNCHES 8

/* More pipelines than this make a device crowded. */
#define MAX_FEW_LANES 4

/* Idle lanes or queues that are asked whether their last user's work is done,
 * before a new one is made. */
#define MAX_TRIES 4

struct _GstSurfaceLane
{
  GstSurfaceDevice *device;
  GstSurfaceQueue *queues[GST_SURFACE_N_DIRECTIONS];
  gint refs, unsettled; /* atomic */
  GError *failure; /* atomic */
  GData *data;

  GMutex lock;
  guint64 n_works;
  GstSurfaceFence strides[STRIDES_IN_FLIGHT], last_batched;
  GQueue sent; /* to the batcher */
};

struct _GstSurfaceLanes
{
  GstSurfaceBatcher *batcher;
  GstSurfaceLane *common;

  GMutex lock;
  GPtrArray *lanes, *queues; /* all; these only grow */
  GQueue idle_lanes, idle_queues; /* oldest first */
  gint n_in_use; /* lanes; atomic */
};

G_DEFINE_BOXED_TYPE (GstSurfaceLane, gst_surface_lane, gst_surface_lane_ref,
    gst_surface_lane_unref);

static _Thread_local GstSurfaceLane *current;

/* Needs the lock. */
static GstSurfaceQueue *
add_queue (GstSurfaceDevice *device)
{
  GstSurfaceQueue *queue = gst_surface_queue_new (device, FALSE);

  g_ptr_array_add (device->lanes->queues, queue);
  return queue;
}

static void
free_lane (gpointer data)
{
  g_autofree GstSurfaceLane *self = data;

  while (self->sent.head)
    g_free (g_queue_pop_head_link (&self->sent));
  g_datalist_clear (&self->data);
  g_clear_error (&self->failure);
  g_mutex_clear (&self->lock);
}

void
gst_surface_lanes_init (GstSurfaceDevice *device)
{
  GstSurfaceLanes *self = device->lanes = g_new0 (GstSurfaceLanes, 1);

  g_mutex_init (&self->lock);
  self->lanes = g_ptr_array_new_with_free_func (free_lane);
  self->queues = g_ptr_array_new_with_free_func (
      (GDestroyNotify) gst_surface_queue_free);
  self->batcher = gst_surface_batcher_new (device);
  self->common = gst_surface_lane_new (device);
}

void
gst_surface_lanes_free (GstSurfaceLanes *self)
{
  gst_surface_device_wait_idle (self->common->device, NULL);
  gst_surface_batcher_free (self->batcher);
  g_ptr_array_unref (self->queues);
  g_ptr_array_unref (self->lanes);
  g_queue_clear (&self->idle_lanes);
  g_queue_clear (&self->idle_queues);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
queue_is_idle (gpointer queue)
{
  GstSurfaceFence end = gst_surface_queue_get_end (queue);

  return gst_surface_fence_poll (&end);
}

static gboolean
lane_is_idle (gpointer data)
{
  GstSurfaceLane *self = data;

  for (guint i = 0; i < GST_SURFACE_N_DIRECTIONS; i++) {
    if (!queue_is_idle (self->queues[i]))
      return FALSE;
  }
  return !self->failure && gst_surface_fence_poll (&self->last_batched);
}

/* Needs the lock. Those that are still busy go to the back. */
static gpointer
take_idle (GQueue *candidates, gboolean (*is_idle) (gpointer))
{
  for (guint tries = MIN (candidates->length, MAX_TRIES); tries > 0; tries--) {
    gpointer candidate = g_queue_pop_head (candidates);

    if (is_idle (candidate))
      return candidate;
    g_queue_push_tail (candidates, candidate);
  }
  return NULL;
}

GstSurfaceLane *
gst_surface_lane_new (GstSurfaceDevice *device)
{
  GstSurfaceLanes *lanes = device->lanes;
  GstSurfaceLane *self;

  g_mutex_lock (&lanes->lock);
  self = take_idle (&lanes->idle_lanes, lane_is_idle);
  if (!self) {
    self = g_new0 (GstSurfaceLane, 1);
    self->device = device;
    g_mutex_init (&self->lock);
    for (guint i = 0; i < GST_SURFACE_N_DIRECTIONS; i++)
      self->queues[i] = add_queue (device);
    g_ptr_array_add (lanes->lanes, self);
  }
  g_mutex_unlock (&lanes->lock);

  g_atomic_int_inc (&lanes->n_in_use);
  g_atomic_int_set (&self->unsettled, 0);
  return gst_surface_lane_ref (self);
}

GstSurfaceLane *
gst_surface_lane_ref (GstSurfaceLane *self)
{
  g_atomic_int_inc (&self->refs);
  return self;
}

void
gst_surface_lane_unref (GstSurfaceLane *self)
{
  GstSurfaceLanes *lanes = self->device->lanes;

  if (g_atomic_int_dec_and_test (&self->refs)) {
    g_atomic_int_add (&lanes->n_in_use, -1);
    g_mutex_lock (&lanes->lock);
    g_queue_push_tail (&lanes->idle_lanes, self);
    g_mutex_unlock (&lanes->lock);
  }
}

GstSurfaceLaneScope
gst_surface_lane_enter (GstSurfaceLane *self)
{
  GstSurfaceLaneScope scope = { current };

  current = self;
  if (self && self != scope.outer)
    scope.device = gst_surface_device_enter (self->device);
  return scope;
}

void
gst_surface_lane_leave (GstSurfaceLaneScope *scope)
{
  gst_surface_device_leave (&scope->device);
  current = scope->outer;
}

GstSurfaceLane *
gst_surface_lane_find (GstSurfaceDevice *device, GstSurfaceLane *otherwise)
{
  if (current && current->device == device)
    return current;
  return otherwise ? otherwise : device->lanes->common;
}

GstSurfaceQueue *
gst_surface_lane_get_queue (GstSurfaceLane *self, GstSurfaceDirection direction)
{
  g_atomic_int_set (&self->unsettled, SETTLING_LAUNCHES);
  return self->queues[direction];
}

gboolean
gst_surface_lane_joins_batches (
    GstSurfaceLane *self, gboolean small, GstSurfaceQueue **own)
{
  gint unsettled = small ? g_atomic_int_get (&self->unsettled) :
                           SETTLING_LAUNCHES + 1;

  *own = self->queues[GST_SURFACE_ON_DEVICE];
  if (unsettled > 0)
    g_atomic_int_set (&self->unsettled, unsettled - 1);
  return unsettled == 0 && self->device->is_gpu &&
      self != self->device->lanes->common;
}

gboolean
gst_surface_lane_launch_batched (GstSurfaceLane *self, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *call,
    const GstSurfaceFence *fences, guint n_fences, GstSurfaceFence *fence,
    GError **error)
{
  GstSurfaceBatcher *batcher = self->device->lanes->batcher;
  GstSurfaceQueue *queue = gst_surface_batcher_get_queue (batcher);
  guint64 after = 0;
  gboolean ok;

  *fence = (GstSurfaceFence){ NULL };
  for (guint i = 0; i < n_fences; i++) {
    if (fences[i].queue == queue)
      after = MAX (after, fences[i].point);
    else if (!gst_surface_fence_poll (&fences[i]) &&
        !gst_surface_queue_order (queue, &fences[i], error))
      return FALSE;
  }

  g_mutex_lock (&self->lock);
  ok = gst_surface_batcher_launch (batcher, op, function, call, after,
      &self->sent, &self->failure, fence, error);
  if (fence->point > self->last_batched.point)
    self->last_batched = *fence;
  g_mutex_unlock (&self->lock);
  return ok;
}

gboolean
gst_surface_lane_add_work (
    GstSurfaceLane *self, const GstSurfaceFence *fence, GError **error)
{
  GstSurfaceFence oldest = { NULL };

  g_mutex_lock (&self->lock);
  if (++self->n_works % STRIDE == 0) {
    GstSurfaceFence *slot =
        &self->strides[self->n_works / STRIDE % STRIDES_IN_FLIGHT];

    oldest = *slot;
    *slot = *fence;
  }
  g_mutex_unlock (&self->lock);

  return gst_surface_fence_wait_patiently (&oldest, error) &&
      gst_surface_lane_check (self, error);
}

gboolean
gst_surface_lane_check (GstSurfaceLane *self, GError **error)
{
  GError *failure = g_atomic_pointer_get (&self->failure);

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return failure == NULL;
}

static gboolean
wait_for_queue (GstSurfaceQueue *queue, GError **error)
{
  GstSurfaceFence end = gst_surface_queue_get_end (queue);

  return gst_surface_fence_wait (&end, error);
}

static gboolean
wait_for_batches (GstSurfaceLane *self, GError **error)
{
  GstSurfaceFence last;

  g_mutex_lock (&self->lock);
  last = self->last_batched;
  g_mutex_unlock (&self->lock);

  return gst_surface_fence_wait (&last, error);
}

gboolean
gst_surface_lane_finish (GstSurfaceLane *self, GError **error)
{
  gboolean ok = wait_for_batches (self, error);

  for (guint i = 0; i < GST_SURFACE_N_DIRECTIONS && ok; i++)
    ok = wait_for_queue (self->queues[i], error);
  gst_surface_release_settle (self->device);
  return ok && gst_surface_lane_check (self, error);
}

GData **
gst_surface_lane_get_data (GstSurfaceLane *self)
{
  return &self->data;
}

gboolean
gst_surface_device_is_crowded (GstSurfaceDevice *device)
{
  return !gst_surface_device_is_host (device) &&
      g_atomic_int_get (&device->lanes->n_in_use) > 1 + MAX_FEW_LANES;
}

GstSurfaceQueue *
gst_surface_device_borrow_queue (GstSurfaceDevice *device, gpointer handle)
{
  GstSurfaceLanes *lanes = device->lanes;
  GstSurfaceQueue *queue;

  g_mutex_lock (&lanes->lock);
  queue = take_idle (&lanes->idle_queues, queue_is_idle);
  if (!queue)
    queue = add_queue (device);
  g_mutex_unlock (&lanes->lock);

  gst_surface_queue_stand_for (queue, handle);
  return queue;
}

gboolean
gst_surface_device_return_queue (
    GstSurfaceQueue *queue, GstSurfaceFence *fence, GError **error)
{
  GstSurfaceLanes *lanes = gst_surface_queue_get_device (queue)->lanes;
  gboolean ok = !fence ||
      gst_surface_queue_submit (queue,
          GST_SURFACE_SUBMIT_AWAITED | GST_SURFACE_SUBMIT_OPEN_ENDED, fence,
          error);

  g_mutex_lock (&lanes->lock);
  (fence ? g_queue_push_tail : g_queue_push_head) (&lanes->idle_queues, queue);
  g_mutex_unlock (&lanes->lock);
  return ok;
}

gboolean
gst_surface_device_wait_idle (GstSurfaceDevice *device, GError **error)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new ();
  g_autoptr (GPtrArray) queues = g_ptr_array_new ();
  gboolean ok = TRUE;

  g_mutex_lock (&device->lanes->lock);
  g_ptr_array_extend (lanes, device->lanes->lanes, NULL, NULL);
  g_ptr_array_extend (queues, device->lanes->queues, NULL, NULL);
  g_mutex_unlock (&device->lanes->lock);

  for (guint i = 0; i < lanes->len && ok; i++)
    ok = wait_for_batches (lanes->pdata[i], error);
  for (guint i = 0; i < queues->len && ok; i++)
    ok = wait_for_queue (queues->pdata[i], error);
  return ok;
}
