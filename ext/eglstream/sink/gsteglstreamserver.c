/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamproducer.h"

#include <sys/stat.h>
#include <unistd.h>

#define RETRY_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

struct _GstEglStreamServer
{
  GstEglStreamDispatcher *dispatcher;
  const gchar *path;
  struct stat file;
  GSocket *socket;
  GstEglStreamWaker waker;
  gint stopping; /* atomic */
  GThread *thread;
};

static void
admit (GstEglStreamServer *self, GSocket *socket)
{
  g_autoptr (GError) error = NULL;

  g_socket_set_blocking (socket, FALSE);
  if (gst_egl_stream_channel_check_user (socket, &error) &&
      gst_egl_stream_dispatcher_add_sender (
          self->dispatcher, gst_egl_stream_producer_serve, socket, &error))
    return;

  gst_egl_stream_channel_refuse (socket, error);
  g_object_unref (socket);
  g_prefix_error (&error, "A consumer was refused: ");
  gst_egl_stream_dispatcher_post (self->dispatcher, GST_MESSAGE_WARNING, error);
}

static gpointer
accept_consumers (gpointer data)
{
  GstEglStreamServer *self = data;
  gboolean stuck = FALSE;

  while (!g_atomic_int_get (&self->stopping)) {
    g_autoptr (GError) error = NULL;
    GSocket *socket = g_socket_accept (self->socket, NULL, &error);
    gboolean was_stuck = stuck;

    stuck = !socket && error->code != G_IO_ERROR_WOULD_BLOCK;
    if (stuck && !was_stuck) {
      g_prefix_error (&error, "Consumers have to wait; is ulimit -n too low? ");
      gst_egl_stream_dispatcher_post (
          self->dispatcher, GST_MESSAGE_WARNING, error);
    }
    if (socket)
      admit (self, socket);
    else
      gst_egl_stream_waker_wait (&self->waker, stuck ? NULL : self->socket,
          stuck ? RETRY_INTERVAL : -1);
  }
  return NULL;
}

GstEglStreamServer *
gst_egl_stream_server_new (GstEglStreamDispatcher *dispatcher, GError **error)
{
  const gchar *path = dispatcher->params.route->socket_path;
  g_autoptr (GSocket) socket = gst_egl_stream_channel_listen (path, error);
  GstEglStreamServer *self;
  GstEglStreamWaker waker;

  if (!socket || !gst_egl_stream_waker_init (&waker, error))
    return NULL;

  self = g_new0 (GstEglStreamServer, 1);
  self->dispatcher = dispatcher;
  self->path = path;
  self->socket = g_steal_pointer (&socket);
  self->waker = waker;
  lstat (path, &self->file);
  self->thread = g_thread_new ("eglstream-accept", accept_consumers, self);
  return self;
}

void
gst_egl_stream_server_free (GstEglStreamServer *self)
{
  struct stat file;

  /* The path may have become somebody else's. */
  if (lstat (self->path, &file) == 0 && file.st_dev == self->file.st_dev &&
      file.st_ino == self->file.st_ino)
    unlink (self->path);

  g_atomic_int_set (&self->stopping, TRUE);
  gst_poll_write_control (self->waker.poll);
  g_thread_join (self->thread);
  gst_poll_free (self->waker.poll);
  g_object_unref (self->socket);
  g_free (self);
}
