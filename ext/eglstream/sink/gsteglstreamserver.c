/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamproducer.h"

#include <sys/stat.h>
#include <unistd.h>

#define GST_CAT_DEFAULT gst_egl_stream_debug

#define RETRY_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

struct _GstEglStreamServer
{
  GstEglStreamDispatcher *dispatcher;
  const gchar *path;
  struct stat file;
  GSocket *socket;
  GCancellable *cancellable;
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
  gst_egl_stream_dispatcher_warn (self->dispatcher, error);
}

static gpointer
accept_consumers (gpointer data)
{
  GstEglStreamServer *self = data;

  while (!g_cancellable_is_cancelled (self->cancellable)) {
    g_autoptr (GError) error = NULL;
    GSocket *socket = g_socket_accept (self->socket, self->cancellable, &error);

    if (socket) {
      admit (self, socket);
    } else if (error->code != G_IO_ERROR_CANCELLED) {
      GST_WARNING ("%s", error->message);
      g_usleep (RETRY_INTERVAL);
    }
  }
  return NULL;
}

GstEglStreamServer *
gst_egl_stream_server_new (GstEglStreamDispatcher *dispatcher, GError **error)
{
  const gchar *path =
      gst_egl_stream_dispatcher_get_params (dispatcher)->route->socket_path;
  GSocket *socket = gst_egl_stream_channel_listen (path, error);
  GstEglStreamServer *self;

  if (!socket)
    return NULL;

  self = g_new0 (GstEglStreamServer, 1);
  self->dispatcher = gst_egl_stream_dispatcher_ref (dispatcher);
  self->path = path;
  self->socket = socket;
  self->cancellable = g_cancellable_new ();
  lstat (path, &self->file);
  g_socket_set_blocking (socket, TRUE);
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

  g_cancellable_cancel (self->cancellable);
  g_thread_join (self->thread);
  g_object_unref (self->cancellable);
  g_object_unref (self->socket);
  gst_egl_stream_dispatcher_unref (self->dispatcher);
  g_free (self);
}
