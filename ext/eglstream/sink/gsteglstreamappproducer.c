/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The producer of a stream that the application made. */

#include "gsteglstreamproducer.h"
#include "gsteglstreamslots.h"

#include <ext/eglstream/transport/gsteglstreamcuda.h>

#define ops gst_egl_stream_cuda_ops
#define TRANSPORT GST_EGL_STREAM_TRANSPORT_EGLSTREAM

typedef struct
{
  const GstEglStreamDispatcherParams *params;
  GstEglStreamSender *sender;
  guint64 fifo_length; /* 0 if the stream is a mailbox */
  GstEglStreamLink *link; /* made for the first frame, whose size it needs */
  GstEglStreamSlots slots;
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
  return self->slots.n_lent < GST_EGL_STREAM_MAX_LENT &&
      (self->fifo_length == 0 || count_unacquired (self) < self->fifo_length);
}

static gboolean
present (Producer *self, GstEglStreamLoan *loan, GError **error)
{
  GstSurface *surface = gst_egl_stream_loan_get_surface (loan, TRANSPORT);
  GstEglStreamPlace place = { .slot = gst_egl_stream_slots_find (
                                  &self->slots, surface) };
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

  gst_egl_stream_slots_lend (&self->slots, place.slot, loan, TRANSPORT);
  return ops.present (self->link, surface, &place, error);
}

/* Takes a millisecond if no frame is back. */
static gboolean
take_back (Producer *self)
{
  GstSurface *surface = self->slots.n_lent > 0 ?
      gst_egl_stream_cuda_link_take_back (self->link) :
      NULL;
  guint slot = gst_egl_stream_slots_find (&self->slots, surface);

  if (!surface || !self->slots.loans[slot])
    return FALSE;

  gst_egl_stream_slots_return (&self->slots, slot, TRANSPORT);
  return TRUE;
}

/* Whether a frame is likely to be back: a consumer rarely holds more than two.
 */
static gboolean
expects_return (Producer *self)
{
  return self->slots.n_lent > count_unacquired (self) + 2;
}

static gboolean
produce (Producer *self, GError **error)
{
  const GstEglStreamRoute *route = self->params->route;
  GstEglStreamSenderState state;

  while (!(state = gst_egl_stream_sender_get_state (self->sender)).closing &&
      gst_egl_stream_app_get_state (route) !=
          EGL_STREAM_STATE_DISCONNECTED_KHR) {
    g_autoptr (GstEglStreamLoan) loan =
        has_room (self) ? gst_egl_stream_sender_pop (self->sender) : NULL;

    if (loan) {
      gst_egl_stream_sender_grant (self->sender, 1);
      if (!present (self, loan, error))
        return gst_egl_stream_app_get_state (route) ==
            EGL_STREAM_STATE_DISCONNECTED_KHR;
      while ((self->fifo_length == 0 ? self->slots.n_lent > 3 :
                                       expects_return (self)) &&
          take_back (self))
        ;
    } else if (!take_back (self)) {
      if (state.ended)
        gst_egl_stream_sender_set_drained (self->sender,
            gst_egl_stream_app_get_state (route) !=
                EGL_STREAM_STATE_NEW_FRAME_AVAILABLE_KHR);
      gst_egl_stream_waker_wait (&self->sender->waker, NULL,
          state.empty ? GST_EGL_STREAM_APP_IDLE_US :
                        GST_EGL_STREAM_APP_BUSY_US);
    }
  }

  while (state.closing && take_back (self))
    ;
  return TRUE;
}

static void
serve (GstEglStreamSender *sender, gpointer data)
{
  Producer self = { .params = &sender->dispatcher->params, .sender = sender };
  const GstEglStreamRoute *route = self.params->route;
  g_autoptr (GError) error = NULL;

  while (gst_egl_stream_app_get_state (route) == EGL_STREAM_STATE_CREATED_KHR) {
    if (gst_egl_stream_sender_get_state (sender).closing)
      return;
    gst_egl_stream_waker_wait (
        &sender->waker, NULL, GST_EGL_STREAM_APP_IDLE_US);
  }

  self.fifo_length = gst_egl_stream_driver_query (
      route->display, route->eglstream, EGL_STREAM_FIFO_LENGTH_KHR, 0);
  if (!gst_egl_stream_sender_join (sender, TRANSPORT, 1, &error) ||
      !produce (&self, &error)) {
    gst_egl_stream_dispatcher_post (
        sender->dispatcher, GST_MESSAGE_ERROR, error);
  } else if (!gst_egl_stream_sender_get_state (sender).closing &&
      !gst_egl_stream_sender_get_state (sender).ended) {
    g_clear_error (&error);
    g_set_error (&error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE,
        "The EGLStream's consumer has disconnected, so frames are dropped; "
        "restart the sink with a new stream");
    gst_egl_stream_dispatcher_post (
        sender->dispatcher, GST_MESSAGE_WARNING, error);
  }

  g_clear_pointer (&self.link, ops.close);
  gst_egl_stream_slots_clear (&self.slots);
}

gboolean
gst_egl_stream_app_start_producer (
    GstEglStreamDispatcher *dispatcher, GError **error)
{
  return gst_egl_stream_app_check_unused (
             dispatcher->params.route, TRUE, error) &&
      gst_egl_stream_dispatcher_add_sender (dispatcher, serve, NULL, error);
}
