/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sessions over a stream that the application made. There is no socket to say
 * what the other end has done, and nothing cancels a wait in the driver, so
 * both ends poll the stream's state and make only calls that will not block. */

#include "gsteglstreamcuda.h"
#include "gsteglstreamsession.h"

#define GST_CAT_DEFAULT gst_egl_stream_debug

#define ops gst_egl_stream_cuda_ops
#define TRANSPORT GST_EGL_STREAM_TRANSPORT_EGLSTREAM

/* In microseconds: when a frame is held up meanwhile, and when none is. */
#define BUSY_INTERVAL 200
#define IDLE_INTERVAL 5000

static EGLint
query (const GstEglStreamRoute *route, EGLenum attribute, EGLint fallback)
{
  EGLint value;

  return gst_egl_stream_driver.QueryStreamKHR (
             route->display, route->eglstream, attribute, &value) ?
      value :
      fallback;
}

static EGLint
get_state (const GstEglStreamRoute *route)
{
  return query (route, EGL_STREAM_STATE_KHR, EGL_STREAM_STATE_DISCONNECTED_KHR);
}

static gboolean
check_unused (
    const GstEglStreamRoute *route, gboolean may_have_consumer, GError **error)
{
  EGLint state = query (route, EGL_STREAM_STATE_KHR, 0);

  if (state == 0)
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "The eglstream property is not a stream of the given display");
  if (state != EGL_STREAM_STATE_CREATED_KHR &&
      !(may_have_consumer && state == EGL_STREAM_STATE_CONNECTING_KHR))
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "This end of the EGLStream has been connected before; a stream can be "
        "used only once, so create a new one");
  return TRUE;
}

typedef struct
{
  const GstEglStreamHubParams *params;
  GstEglStreamOutlet *outlet;
  guint64 fifo_length; /* 0 if the stream is a mailbox */
  GstEglStreamLink *link; /* made for the first frame, whose size it needs */
  GstEglStreamLedger ledger;
} Producer;

static guint64
count_unacquired (Producer *self)
{
  const GstEglStreamRoute *route = self->params->route;
  EGLuint64KHR produced = 0, consumed = 0;

  gst_egl_stream_driver.QueryStreamu64KHR (
      route->display, route->eglstream, EGL_PRODUCER_FRAME_KHR, &produced);
  gst_egl_stream_driver.QueryStreamu64KHR (
      route->display, route->eglstream, EGL_CONSUMER_FRAME_KHR, &consumed);
  return produced - MIN (produced, consumed);
}

static gboolean
has_room (Producer *self)
{
  return self->ledger.n_lent < GST_EGL_STREAM_MAX_LENT &&
      (self->fifo_length == 0 || count_unacquired (self) < self->fifo_length);
}

static gboolean
present (Producer *self, GstEglStreamLoan *loan, GError **error)
{
  GstSurface *surface = gst_egl_stream_loan_get_surface (loan, TRANSPORT);
  GstEglStreamPlace place = { .slot = gst_egl_stream_ledger_find (
                                  &self->ledger, surface) };
  const GstEglStreamRoute *route = self->params->route;

  if (!self->link) {
    GstEglStreamLinkParams params = { .device = route->device,
      .writable = self->params->writable };

    gst_video_info_from_caps (&params.info, loan->caps);
    self->link = gst_egl_stream_cuda_link_new (
        &params, route->display, route->eglstream, error);
    if (!self->link || !ops.connect (self->link, error))
      return FALSE;
  }

  if (place.slot == GST_EGL_STREAM_MAX_SLOTS)
    return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
        "An EGLStream carries at most %d different frames; keep fewer of the "
        "buffers from frame-returned",
        GST_EGL_STREAM_MAX_SLOTS);

  gst_egl_stream_ledger_lend (&self->ledger, place.slot, loan, TRANSPORT);
  return ops.present (self->link, surface, &place, error);
}

/* Takes a millisecond if no frame is back. */
static gboolean
take_back (Producer *self)
{
  GstSurface *surface = self->ledger.n_lent > 0 ?
      gst_egl_stream_cuda_link_take_back (self->link) :
      NULL;
  guint slot = gst_egl_stream_ledger_find (&self->ledger, surface);

  if (!surface || !self->ledger.loans[slot])
    return FALSE;

  gst_egl_stream_ledger_return (&self->ledger, slot, TRANSPORT);
  return TRUE;
}

/* Whether a frame is likely to be back: a consumer rarely holds more than two.
 */
static gboolean
expects_return (Producer *self)
{
  return self->ledger.n_lent > count_unacquired (self) + 2;
}

static gboolean
produce (Producer *self, GError **error)
{
  GstEglStreamWaker *waker = gst_egl_stream_outlet_get_waker (self->outlet);
  const GstEglStreamRoute *route = self->params->route;
  GstEglStreamOutletState state;

  while (!(state = gst_egl_stream_outlet_get_state (self->outlet)).closing &&
      get_state (route) != EGL_STREAM_STATE_DISCONNECTED_KHR) {
    g_autoptr (GstEglStreamLoan) loan =
        has_room (self) ? gst_egl_stream_outlet_pop (self->outlet) : NULL;

    if (loan) {
      gst_egl_stream_outlet_grant (self->outlet, 1);
      if (!present (self, loan, error))
        return get_state (route) == EGL_STREAM_STATE_DISCONNECTED_KHR;
      while ((self->fifo_length == 0 ? self->ledger.n_lent > 3 :
                                       expects_return (self)) &&
          take_back (self))
        ;
    } else if (!take_back (self)) {
      if (state.ended)
        gst_egl_stream_outlet_set_drained (self->outlet,
            get_state (route) != EGL_STREAM_STATE_NEW_FRAME_AVAILABLE_KHR);
      gst_egl_stream_waker_wait (
          waker, NULL, state.empty ? IDLE_INTERVAL : BUSY_INTERVAL);
    }
  }

  while (state.closing && take_back (self))
    ;
  return TRUE;
}

static void
serve (GstEglStreamHub *hub, GstEglStreamOutlet *outlet, gpointer data)
{
  Producer self = { .params = gst_egl_stream_hub_get_params (hub),
    .outlet = outlet };
  const GstEglStreamRoute *route = self.params->route;
  g_autoptr (GError) error = NULL;

  while (get_state (route) == EGL_STREAM_STATE_CREATED_KHR) {
    if (gst_egl_stream_outlet_get_state (outlet).closing)
      return;
    gst_egl_stream_waker_wait (
        gst_egl_stream_outlet_get_waker (outlet), NULL, IDLE_INTERVAL);
  }

  self.fifo_length = query (route, EGL_STREAM_FIFO_LENGTH_KHR, 0);
  if (!gst_egl_stream_outlet_join (outlet, TRANSPORT, 1, &error) ||
      !produce (&self, &error)) {
    gst_egl_stream_hub_fail (hub, error);
  } else if (!gst_egl_stream_outlet_get_state (outlet).closing &&
      !gst_egl_stream_outlet_get_state (outlet).ended) {
    g_clear_error (&error);
    g_set_error (&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "The EGLStream's consumer has disconnected, so frames are dropped; "
        "restart the sink with a new stream");
    gst_egl_stream_hub_warn (hub, error);
  }

  g_clear_pointer (&self.link, ops.close);
  gst_egl_stream_ledger_clear (&self.ledger);
}

gboolean
gst_egl_stream_app_start_producer (GstEglStreamHub *hub, GError **error)
{
  return check_unused (
             gst_egl_stream_hub_get_params (hub)->route, TRUE, error) &&
      gst_egl_stream_hub_add_outlet (hub, serve, NULL, error);
}

typedef struct
{
  GstEglStreamInbox *inbox;
  GstEglStreamLink *link;
  GstEglStreamTicket tickets[GST_EGL_STREAM_MAX_SLOTS];
  guint n_held;
  GstVideoInfo info;
  GstCaps *caps;
} Consumer;

static void
release_frames (Consumer *self)
{
  GstEglStreamTicket *ticket;

  while ((ticket = gst_egl_stream_inbox_collect (self->inbox))) {
    ops.release (self->link, ticket->slot);
    self->n_held--;
  }
}

static gboolean
acquire (Consumer *self, GError **error)
{
  GstEglStreamItem item = { .untimed = TRUE };
  GstEglStreamTicket *ticket = self->tickets;
  GstVideoInfo info;

  while (ticket->is_out)
    ticket++;

  gst_egl_stream_ticket_issue (
      ticket, self->inbox, NULL, ticket - self->tickets);
  item.buffer = gst_egl_stream_cuda_link_acquire_any (self->link, ticket->slot,
      &info, gst_egl_stream_ticket_done, ticket, error);
  if (!item.buffer) {
    gst_egl_stream_ticket_cancel (ticket);
    return FALSE;
  }
  self->n_held++;

  if (!self->caps || !gst_video_info_is_equal (&info, &self->info)) {
    self->info = info;
    gst_caps_take (&self->caps, gst_video_info_to_caps (&info));
    gst_structure_remove_fields (gst_caps_get_structure (self->caps, 0),
        "framerate", "pixel-aspect-ratio", NULL);
  }
  item.caps = gst_caps_ref (self->caps);
  gst_egl_stream_inbox_push (self->inbox, &item);
  return TRUE;
}

static gboolean
consume (Consumer *self, const GstEglStreamRoute *route, GError **error)
{
  GstEglStreamWaker *waker = gst_egl_stream_inbox_get_waker (self->inbox);
  gboolean connected = FALSE;
  guint demand = 0;
  EGLint state;

  while (!gst_egl_stream_inbox_is_closing (self->inbox) &&
      (state = get_state (route)) != EGL_STREAM_STATE_DISCONNECTED_KHR) {
    if (!connected && state != EGL_STREAM_STATE_CONNECTING_KHR) {
      gst_egl_stream_inbox_connect (self->inbox, TRANSPORT, 0);
      connected = TRUE;
    }

    release_frames (self);
    demand += gst_egl_stream_inbox_take_demand (self->inbox);

    /* Acquiring in any other state could give the last frame again. */
    if (demand > 0 && state == EGL_STREAM_STATE_NEW_FRAME_AVAILABLE_KHR &&
        self->n_held < GST_EGL_STREAM_MAX_SLOTS) {
      if (!acquire (self, error))
        return get_state (route) == EGL_STREAM_STATE_DISCONNECTED_KHR;
      demand--;
    } else {
      gst_egl_stream_waker_wait (
          waker, NULL, demand > 0 ? BUSY_INTERVAL : IDLE_INTERVAL);
    }
  }
  return TRUE;
}

static void
fill (GstEglStreamInbox *inbox, GstEglStreamRoute *route, gpointer link)
{
  Consumer self = { .inbox = inbox, .link = link };
  g_autoptr (GError) error = NULL;

  if (consume (&self, route, &error))
    gst_egl_stream_inbox_end (inbox, GST_EGL_STREAM_INBOX_EOS, NULL);
  else
    gst_egl_stream_inbox_end (inbox, GST_EGL_STREAM_INBOX_FAILED, error);

  for (release_frames (&self); self.n_held > 0; release_frames (&self))
    gst_egl_stream_inbox_linger (inbox);
  ops.close (link);
  gst_clear_caps (&self.caps);
}

GstEglStreamInbox *
gst_egl_stream_app_start_consumer (GstEglStreamRoute *route, GError **error)
{
  GstEglStreamInbox *inbox = NULL;
  GstEglStreamLink *link;

  if (!check_unused (route, FALSE, error))
    return NULL;

  link = gst_egl_stream_cuda_link_new (
      &(GstEglStreamLinkParams){ .device = route->device }, route->display,
      route->eglstream, error);
  if (link && gst_egl_stream_cuda_link_connect_consumer (link, error))
    inbox = gst_egl_stream_inbox_new (route, fill, link, error);
  if (link && !inbox)
    ops.close (link);
  return inbox;
}
