/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamhub.h"

#include <gst/surface/memory/gstsurfacememory.h>

#define MAX_OUTLETS 64

/* How long a mailbox's end, and closing, wait for the consumers. A healthy one
 * answers within milliseconds. */
#define GRACE (250 * G_TIME_SPAN_MILLISECOND)
/* The application may destroy its stream as soon as the sink has stopped. */
#define APPLICATION_GRACE (900 * G_TIME_SPAN_MILLISECOND)

struct _GstEglStreamOutlet
{
  GstEglStreamHub *hub;
  GstEglStreamWaker waker;
  GstEglStreamServeFunc serve;
  gpointer data;

  /* Under the hub's lock. */
  GstEglStreamTransport transport; /* AUTO unless joined */
  GQueue pending;
  guint credit;
  gboolean drained;
};

struct _GstEglStreamHub
{
  GstEglStreamHubParams params;
  gint n_loans; /* atomic */

  GRecMutex owner_lock;
  GstElement *owner; /* NULL once closed */

  GMutex lock;
  GCond cond;
  GList *outlets;
  gboolean wait_for_connection, had_consumer;
  guint unlocks;
  gboolean ended, closing, failed;
};

#define LOCK_FOR_SCOPE(hub) GST_EGL_STREAM_LOCK_FOR_SCOPE (&(hub)->lock)
#define LOCK_OWNER_FOR_SCOPE(hub)                                             \
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new ( \
      &(hub)->owner_lock)

/* Loans taken out under the lock, to be dropped after it: that runs the
 * application's signal handler. Declare it before the locker. */
typedef GQueue Dropped;

static void
dropped_clear (Dropped *loans)
{
  g_queue_clear_full (loans, (GDestroyNotify) gst_egl_stream_loan_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Dropped, dropped_clear)

static void
drop_pending (GstEglStreamOutlet *outlet, Dropped *dropped)
{
  while (outlet->pending.head)
    g_queue_push_tail_link (dropped, g_queue_pop_head_link (&outlet->pending));
}

GstEglStreamLoan *
gst_egl_stream_loan_new (GstEglStreamHub *hub)
{
  GstEglStreamLoan *loan = g_atomic_rc_box_new0 (GstEglStreamLoan);

  loan->hub = gst_egl_stream_hub_ref (hub);
  g_atomic_int_inc (&hub->n_loans);
  return loan;
}

GstSurface *
gst_egl_stream_loan_get_surface (
    GstEglStreamLoan *loan, GstEglStreamTransport transport)
{
  return gst_surface_memory_peek (
      gst_buffer_peek_memory (loan->buffers[transport], 0), NULL);
}

static void
loan_clear (gpointer data)
{
  GstEglStreamLoan *loan = data;
  GstEglStreamHub *hub = loan->hub;

  for (guint i = 0; i < GST_EGL_STREAM_N_TRANSPORTS; i++) {
    if (loan->buffers[i])
      g_atomic_int_set (&gst_egl_stream_storage_peek (
                            gst_egl_stream_loan_get_surface (loan, i))
                             ->lent,
          FALSE);
  }
  g_atomic_int_add (&hub->n_loans, -1);

  if (loan->returned_by) {
    LOCK_OWNER_FOR_SCOPE (hub);

    if (hub->owner)
      hub->params.returned (hub->owner, loan->buffers[loan->returned_by]);
  }

  for (guint i = 0; i < GST_EGL_STREAM_N_TRANSPORTS; i++)
    gst_clear_buffer (&loan->buffers[i]);
  gst_clear_caps (&loan->caps);
  gst_egl_stream_hub_unref (hub);
}

void
gst_egl_stream_loan_unref (GstEglStreamLoan *loan)
{
  g_atomic_rc_box_release_full (loan, loan_clear);
}

guint
gst_egl_stream_ledger_find (const GstEglStreamLedger *self, GstSurface *surface)
{
  guint slot = 0;

  while (slot < self->n_slots && self->surfaces[slot] != surface)
    slot++;
  return slot;
}

void
gst_egl_stream_ledger_lend (GstEglStreamLedger *self, guint slot,
    GstEglStreamLoan *loan, GstEglStreamTransport transport)
{
  if (slot == self->n_slots)
    self->surfaces[self->n_slots++] = gst_surface_ref (
        gst_egl_stream_loan_get_surface (loan, transport));
  self->loans[slot] = g_atomic_rc_box_acquire (loan);
  self->n_lent++;
}

void
gst_egl_stream_ledger_return (
    GstEglStreamLedger *self, guint slot, GstEglStreamTransport transport)
{
  g_atomic_int_set (&self->loans[slot]->returned_by, transport);
  g_clear_pointer (&self->loans[slot], gst_egl_stream_loan_unref);
  self->n_lent--;
}

void
gst_egl_stream_ledger_clear (GstEglStreamLedger *self)
{
  for (guint i = 0; i < self->n_slots; i++) {
    g_clear_pointer (&self->loans[i], gst_egl_stream_loan_unref);
    gst_surface_unref (self->surfaces[i]);
  }
  self->n_slots = self->n_lent = 0;
}

GstEglStreamHub *
gst_egl_stream_hub_new (const GstEglStreamHubParams *params)
{
  GstEglStreamHub *self = g_atomic_rc_box_new0 (GstEglStreamHub);

  self->params = *params;
  self->owner = g_steal_pointer (&self->params.owner);
  gst_egl_stream_route_ref (params->route);
  g_rec_mutex_init (&self->owner_lock);
  g_mutex_init (&self->lock);
  g_cond_init (&self->cond);
  return self;
}

GstEglStreamHub *
gst_egl_stream_hub_ref (GstEglStreamHub *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
hub_clear (gpointer data)
{
  GstEglStreamHub *self = data;

  gst_egl_stream_route_unref (self->params.route);
  g_rec_mutex_clear (&self->owner_lock);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->cond);
}

void
gst_egl_stream_hub_unref (GstEglStreamHub *self)
{
  g_atomic_rc_box_release_full (self, hub_clear);
}

const GstEglStreamHubParams *
gst_egl_stream_hub_get_params (GstEglStreamHub *self)
{
  return &self->params;
}

static void
set_flag (GstEglStreamHub *self, gboolean *flag, gboolean value)
{
  LOCK_FOR_SCOPE (self);

  *flag = value;
  g_cond_broadcast (&self->cond);
  for (GList *l = self->outlets; l; l = l->next)
    gst_egl_stream_waker_wake (&((GstEglStreamOutlet *) l->data)->waker);
}

void
gst_egl_stream_hub_set_unlocked (GstEglStreamHub *self, gboolean unlocked)
{
  LOCK_FOR_SCOPE (self);

  /* A flush may have begun before there was a hub. */
  if (unlocked)
    self->unlocks++;
  else if (self->unlocks > 0)
    self->unlocks--;
  g_cond_broadcast (&self->cond);
}

void
gst_egl_stream_hub_set_wait_for_connection (
    GstEglStreamHub *self, gboolean wait)
{
  set_flag (self, &self->wait_for_connection, wait);
}

static guint
get_transports (GstEglStreamHub *self)
{
  guint transports = 0;

  for (GList *l = self->outlets; l; l = l->next) {
    GstEglStreamOutlet *outlet = l->data;

    if (outlet->transport)
      transports |= 1u << outlet->transport;
  }
  return transports;
}

/* A mailbox never stalls once it runs, and an application's stream cannot get a
 * second consumer. */
static gboolean
needs_consumer (GstEglStreamHub *self)
{
  return self->wait_for_connection && get_transports (self) == 0 &&
      !(self->had_consumer &&
          (self->params.window == 0 || self->params.route->eglstream));
}

static gboolean
is_overfull (GstEglStreamHub *self)
{
  for (GList *l = self->outlets; l && self->params.window > 0; l = l->next) {
    GstEglStreamOutlet *outlet = l->data;

    if (outlet->pending.length > outlet->credit)
      return TRUE;
  }
  return FALSE;
}

static GstFlowReturn
get_flow (GstEglStreamHub *self)
{
  if (self->failed)
    return GST_FLOW_ERROR;
  return self->unlocks > 0 ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

static GstFlowReturn
wait_while (
    GstEglStreamHub *self, gboolean (*condition) (GstEglStreamHub *self))
{
  LOCK_FOR_SCOPE (self);

  while (get_flow (self) == GST_FLOW_OK && condition (self))
    g_cond_wait (&self->cond, &self->lock);
  return get_flow (self);
}

GstFlowReturn
gst_egl_stream_hub_wait_for_consumer (GstEglStreamHub *self)
{
  return wait_while (self, needs_consumer);
}

GstFlowReturn
gst_egl_stream_hub_wait_for_room (GstEglStreamHub *self)
{
  return wait_while (self, is_overfull);
}

guint
gst_egl_stream_hub_get_transports (GstEglStreamHub *self)
{
  LOCK_FOR_SCOPE (self);

  return get_transports (self);
}

void
gst_egl_stream_hub_send (GstEglStreamHub *self, GstEglStreamLoan *loan)
{
  g_auto (Dropped) dropped = G_QUEUE_INIT;
  LOCK_FOR_SCOPE (self);

  for (GList *l = self->outlets; l; l = l->next) {
    GstEglStreamOutlet *outlet = l->data;

    if (!loan->buffers[outlet->transport])
      continue;

    if (self->params.window == 0)
      drop_pending (outlet, &dropped);
    g_queue_push_tail (&outlet->pending, g_atomic_rc_box_acquire (loan));
    outlet->drained = FALSE;
    if (outlet->credit > 0 && outlet->pending.length == 1)
      gst_egl_stream_waker_wake (&outlet->waker);
  }
}

guint
gst_egl_stream_hub_count_loans (GstEglStreamHub *self)
{
  return g_atomic_int_get (&self->n_loans);
}

static gboolean
is_drained (GstEglStreamHub *self)
{
  for (GList *l = self->outlets; l; l = l->next) {
    GstEglStreamOutlet *outlet = l->data;

    if (outlet->transport && !outlet->drained)
      return FALSE;
  }
  return TRUE;
}

GstFlowReturn
gst_egl_stream_hub_drain (GstEglStreamHub *self)
{
  gint64 deadline = g_get_monotonic_time () + GRACE;

  set_flag (self, &self->ended, TRUE);

  LOCK_FOR_SCOPE (self);
  while (get_flow (self) == GST_FLOW_OK && !is_drained (self)) {
    if (self->params.window > 0)
      g_cond_wait (&self->cond, &self->lock);
    else if (!g_cond_wait_until (&self->cond, &self->lock, deadline))
      break;
  }
  return get_flow (self);
}

void
gst_egl_stream_hub_flush (GstEglStreamHub *self)
{
  g_auto (Dropped) dropped = G_QUEUE_INIT;
  LOCK_FOR_SCOPE (self);

  self->ended = FALSE;
  for (GList *l = self->outlets; l; l = l->next)
    drop_pending (l->data, &dropped);
}

void
gst_egl_stream_hub_close (GstEglStreamHub *self)
{
  gint64 deadline = g_get_monotonic_time () +
      (self->params.route->eglstream ? APPLICATION_GRACE : GRACE);

  set_flag (self, &self->closing, TRUE);

  g_mutex_lock (&self->lock);
  while (
      self->outlets && g_cond_wait_until (&self->cond, &self->lock, deadline))
    ;
  g_mutex_unlock (&self->lock);

  LOCK_OWNER_FOR_SCOPE (self);
  self->owner = NULL;
}

static void
post (GstEglStreamHub *self, GstMessageType type, const GError *error)
{
  LOCK_OWNER_FOR_SCOPE (self);

  if (self->owner)
    GST_SURFACE_POST (self->owner, type, error);
}

void
gst_egl_stream_hub_warn (GstEglStreamHub *self, const GError *error)
{
  post (self, GST_MESSAGE_WARNING, error);
}

void
gst_egl_stream_hub_fail (GstEglStreamHub *self, const GError *error)
{
  post (self, GST_MESSAGE_ERROR, error);
  set_flag (self, &self->failed, TRUE);
}

static gpointer
run_outlet (gpointer data)
{
  g_autofree GstEglStreamOutlet *outlet = data;
  GstEglStreamHub *hub = outlet->hub;

  outlet->serve (hub, outlet, outlet->data);
  gst_egl_stream_outlet_leave (outlet);

  g_mutex_lock (&hub->lock);
  hub->outlets = g_list_remove (hub->outlets, outlet);
  gst_egl_stream_waker_clear (&outlet->waker);
  g_cond_broadcast (&hub->cond);
  g_mutex_unlock (&hub->lock);

  gst_egl_stream_hub_unref (hub);
  return NULL;
}

gboolean
gst_egl_stream_hub_add_outlet (GstEglStreamHub *self,
    GstEglStreamServeFunc serve, gpointer data, GError **error)
{
  GstEglStreamOutlet outlet = { .hub = self, .serve = serve, .data = data };
  LOCK_FOR_SCOPE (self);

  if (g_list_length (self->outlets) >= MAX_OUTLETS)
    return GST_SURFACE_FAIL (error, RESOURCE, BUSY,
        "A sink serves at most %d consumers", MAX_OUTLETS);
  if (!gst_egl_stream_waker_init (&outlet.waker, error))
    return FALSE;

  gst_egl_stream_hub_ref (self);
  self->outlets = g_list_prepend (
      self->outlets, g_memdup2 (&outlet, sizeof outlet));
  g_thread_unref (
      g_thread_new ("eglstream-out", run_outlet, self->outlets->data));
  return TRUE;
}

GstEglStreamWaker *
gst_egl_stream_outlet_get_waker (GstEglStreamOutlet *outlet)
{
  return &outlet->waker;
}

static gboolean
admit (GstEglStreamOutlet *outlet, GstEglStreamTransport transport,
    guint credit, GError **error)
{
  GstEglStreamHub *hub = outlet->hub;
  LOCK_FOR_SCOPE (hub);

  for (GList *l = hub->outlets; l && hub->params.writable; l = l->next) {
    if (((GstEglStreamOutlet *) l->data)->transport)
      return GST_SURFACE_FAIL (error, RESOURCE, BUSY,
          "A sink with allow-writes serves only one consumer, and has one");
  }

  outlet->transport = transport;
  outlet->credit = credit;
  hub->had_consumer = TRUE;
  g_cond_broadcast (&hub->cond);
  return TRUE;
}

gboolean
gst_egl_stream_outlet_join (GstEglStreamOutlet *outlet,
    GstEglStreamTransport transport, guint credit, GError **error)
{
  GstEglStreamHub *hub = outlet->hub;

  if (!admit (outlet, transport, credit, error))
    return FALSE;

  LOCK_OWNER_FOR_SCOPE (hub);
  if (hub->owner)
    hub->params.joined (hub->owner, transport);
  return TRUE;
}

void
gst_egl_stream_outlet_leave (GstEglStreamOutlet *outlet)
{
  g_auto (Dropped) dropped = G_QUEUE_INIT;
  LOCK_FOR_SCOPE (outlet->hub);

  outlet->transport = GST_EGL_STREAM_TRANSPORT_AUTO;
  drop_pending (outlet, &dropped);
  g_cond_broadcast (&outlet->hub->cond);
}

gboolean
gst_egl_stream_outlet_grant (GstEglStreamOutlet *outlet, guint count)
{
  GstEglStreamHub *hub = outlet->hub;
  LOCK_FOR_SCOPE (hub);

  if (outlet->credit + count > MAX (hub->params.window, 1))
    return FALSE;

  outlet->credit += count;
  g_cond_broadcast (&hub->cond);
  return TRUE;
}

GstEglStreamLoan *
gst_egl_stream_outlet_pop (GstEglStreamOutlet *outlet)
{
  LOCK_FOR_SCOPE (outlet->hub);

  /* A mailbox's last frame goes unasked, as the sink will not wait. */
  if (!outlet->pending.head ||
      (outlet->credit == 0 &&
          !(outlet->hub->ended && outlet->hub->params.window == 0)))
    return NULL;

  if (outlet->credit > 0)
    outlet->credit--;
  return g_queue_pop_head (&outlet->pending);
}

GstEglStreamOutletState
gst_egl_stream_outlet_get_state (GstEglStreamOutlet *outlet)
{
  LOCK_FOR_SCOPE (outlet->hub);

  return (GstEglStreamOutletState){
    .ended = outlet->hub->ended,
    .empty = outlet->pending.length == 0,
    .closing = outlet->hub->closing,
  };
}

void
gst_egl_stream_outlet_set_drained (GstEglStreamOutlet *outlet, gboolean drained)
{
  LOCK_FOR_SCOPE (outlet->hub);

  outlet->drained = drained && outlet->pending.length == 0;
  g_cond_broadcast (&outlet->hub->cond);
}
