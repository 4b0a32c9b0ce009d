/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The shm transport: each frame's host copy is a sealed memfd, which the
 * consumer maps once. */

#include "gsteglstreamtransport.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/surface/element/gstsurfaceinput.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  gpointer data;
  gsize size;
} Mapping;

struct _GstEglStreamLink
{
  GstVideoInfo info;
  gboolean writable;
  Mapping mappings[GST_EGL_STREAM_MAX_SLOTS];
};

static GstSurface *
shm_new_surface (
    GstSurfaceDevice *device, const GstSurfaceLayout *layout, GError **error)
{
  GstEglStreamStorage storage = {
    .transport = GST_EGL_STREAM_TRANSPORT_SHM,
    .fd = memfd_create ("gst-eglstream", MFD_CLOEXEC | MFD_ALLOW_SEALING),
    .data = MAP_FAILED,
    .size = layout->size,
  };

  if (storage.fd >= 0 && ftruncate (storage.fd, (off_t) storage.size) == 0 &&
      fcntl (storage.fd, F_ADD_SEALS,
          F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
    storage.data = mmap (
        NULL, storage.size, PROT_READ | PROT_WRITE, MAP_SHARED, storage.fd, 0);
  if (storage.data != MAP_FAILED)
    return gst_egl_stream_storage_wrap (&storage, device, layout);

  g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
      "Could not create %zu bytes of shared memory (%s); each frame needs a "
      "file descriptor, so use shorter queues or raise ulimit -n",
      storage.size, g_strerror (errno));
  if (storage.fd >= 0)
    close (storage.fd);
  return NULL;
}

static GstEglStreamLink *
link_new (const GstEglStreamLinkParams *params)
{
  GstEglStreamLink *link = g_new0 (GstEglStreamLink, 1);

  link->info = params->info;
  link->writable = params->writable;
  return link;
}

static GstEglStreamLink *
shm_open_producer (
    const GstEglStreamLinkParams *params, gint *fd, GError **error)
{
  *fd = -1;
  return link_new (params);
}

static gboolean
shm_present (GstEglStreamLink *link, GstSurface *surface,
    GstEglStreamPlace *place, GError **error)
{
  const GstSurfaceLayout *layout = gst_surface_get_layout (surface);

  for (guint i = 0; i < layout->n_planes; i++) {
    place->planes[i].offset = layout->planes[i].offset;
    place->planes[i].pitch = layout->planes[i].pitch;
  }
  return gst_surface_access_host (surface, GST_SURFACE_ALL_PLANES,
             GST_SURFACE_ACCESS_EXPORT |
                 (link->writable ? GST_SURFACE_ACCESS_READWRITE :
                                   GST_SURFACE_ACCESS_READ),
             error) != NULL;
}

static GstEglStreamLink *
shm_open_consumer (
    const GstEglStreamLinkParams *params, gint fd, GError **error)
{
  if (fd < 0)
    return link_new (params);

  GST_EGL_STREAM_SET_VIOLATION (error, "a shm stream came with a descriptor");
  return NULL;
}

static gboolean
map_slot (GstEglStreamLink *link, guint slot, gint fd, GError **error)
{
  Mapping *mapping = &link->mappings[slot];
  struct stat status;
  gpointer data;
  gint seals;

  if ((fd >= 0) == (mapping->data != NULL))
    return GST_EGL_STREAM_VIOLATION (error, "slot %u has %s memory", slot,
        mapping->data ? "already got its" : "no");
  if (mapping->data)
    return TRUE;

  /* Reading a file that has shrunk would raise SIGBUS. */
  seals = fcntl (fd, F_GET_SEALS);
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat (fd, &status) != 0 ||
      status.st_size <= 0 || (guint64) status.st_size > G_MAXUINT32)
    return GST_EGL_STREAM_VIOLATION (
        error, "a frame is not in a sealed memfd of 1 byte to 4 GiB");

  data = mmap (NULL, status.st_size,
      link->writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd, 0);
  if (data == MAP_FAILED)
    return GST_SURFACE_FAIL (error, RESOURCE, READ,
        "Could not map the producer's frame: %s", g_strerror (errno));

  *mapping = (Mapping){ data, status.st_size };
  return TRUE;
}

static GstBuffer *
shm_acquire (GstEglStreamLink *link, const GstEglStreamPlace *place, gint fd,
    GDestroyNotify done, gpointer data, GError **error)
{
  const Mapping *mapping = &link->mappings[place->slot];
  g_autoptr (GstBuffer) buffer = NULL;
  GstSurfaceLayout layout;

  if (!map_slot (link, place->slot, fd, error))
    return NULL;

  gst_surface_layout_init (&layout, &link->info);
  for (guint i = 0; i < layout.n_planes; i++) {
    layout.planes[i].offset = place->planes[i].offset;
    layout.planes[i].pitch = place->planes[i].pitch;
  }
  buffer = gst_buffer_new_wrapped_full (
      link->writable ? 0 : GST_MEMORY_FLAG_READONLY, mapping->data,
      mapping->size, 0, mapping->size, NULL, NULL);
  gst_surface_layout_add_meta (&layout, buffer);
  if (!gst_surface_layout_init_from_buffer (
          &layout, &link->info, buffer, 0, error)) {
    g_prefix_error (error, "The producer's frame is malformed: ");
    return NULL;
  }

  gst_mini_object_set_qdata (
      GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0)),
      g_quark_from_static_string ("gst-eglstream-done"), data, done);
  return g_steal_pointer (&buffer);
}

static void
shm_close (GstEglStreamLink *link)
{
  for (guint i = 0; i < GST_EGL_STREAM_MAX_SLOTS; i++) {
    if (link->mappings[i].data)
      munmap (link->mappings[i].data, link->mappings[i].size);
  }
  g_free (link);
}

const GstEglStreamTransportOps gst_egl_stream_shm_ops = {
  .new_surface = shm_new_surface,
  .presents_alone = TRUE,
  .open_producer = shm_open_producer,
  .present = shm_present,
  .open_consumer = shm_open_consumer,
  .acquire = shm_acquire,
  .close = shm_close,
};
