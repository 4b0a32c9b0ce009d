/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurface.h"
#include "gstsurfacerows.h"

#include <gst/surface/device/gstsurfacehostblock.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* With neither copy current and no constant, a plane holds nothing yet, and
 * whichever copy is used first becomes current as it is. */
typedef struct
{
  GstSurfaceAddress address; /* on the device */
  gboolean on_host, on_device;
  gboolean is_constant;
  guint16 pattern;
} Plane;

struct _GstSurface
{
  gatomicrefcount refs;
  GstSurfaceDevice *device;
  GstSurfaceLayout layout;
  gboolean foreign_host, foreign_device;
  GDestroyNotify release;
  gpointer release_data;

  GMutex lock;
  GstSurfaceHostBlock host;
  gpointer memory; /* our own device allocation */
  Plane planes[GST_VIDEO_MAX_PLANES];

  /* Work on the device copy. An upload also reads the host copy, and a download
   * also writes it. */
  GstSurfaceFence writes, reads;

  /* Somebody else could have written between the rows. */
  gboolean host_padding_dirty, device_padding_dirty;
  gboolean read_by_host; /* since it was last published */
};

#define BACKEND(self) GST_SURFACE_DEVICE_GET_CLASS ((self)->device)
#define LOCK_FOR_SCOPE(self)                                           \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new ( \
      &(self)->lock)

GstSurface *
gst_surface_new (const GstSurfaceParams *params)
{
  GstSurface *self = g_new0 (GstSurface, 1);

  g_atomic_ref_count_init (&self->refs);
  g_mutex_init (&self->lock);
  self->device = gst_object_ref (params->device);
  self->layout = *params->layout;
  self->release = params->release;
  self->release_data = params->release_data;
  self->foreign_host = params->host != NULL;
  self->host.data = params->host;
  self->foreign_device = params->device_planes != NULL;

  for (guint i = 0; params->device_planes && i < self->layout.n_planes; i++) {
    self->planes[i].address = params->device_planes[i];
    self->planes[i].on_device = TRUE;
  }
  return self;
}

GstSurface *
gst_surface_new_linear (GstSurfaceDevice *device, gsize size)
{
  GstSurfaceLayout layout;

  gst_surface_layout_init_linear (&layout, size);
  return gst_surface_new (
      &(GstSurfaceParams){ .device = device, .layout = &layout });
}

GstSurface *
gst_surface_ref (GstSurface *self)
{
  g_atomic_ref_count_inc (&self->refs);
  return self;
}

static GstSurfaceFence
all_work (GstSurface *self)
{
  GstSurfaceFence fence = self->writes;

  gst_surface_fence_merge (&fence, &self->reads);
  return fence;
}

static void
free_when_idle (gpointer data)
{
  GstSurface *self = data;

  if (self->memory) {
    BACKEND (self)->free (self->device, self->memory);
    GST_SURFACE_COUNT (live_bytes, -self->layout.size);
  }
  if (self->host.data && !self->foreign_host) {
    if (self->foreign_device)
      gst_surface_host_block_keep_spare (&self->host, self->device);
    else
      gst_surface_host_block_free (&self->host, self->device);
  }

  /* The device goes first: its context may be the releaser's to destroy. */
  gst_object_unref (self->device);
  if (self->release)
    self->release (self->release_data);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
gst_surface_unref (GstSurface *self)
{
  GstSurfaceFence fence;

  if (!g_atomic_ref_count_dec (&self->refs))
    return;

  fence = all_work (self);
  if (self->release || self->foreign_device) {
    /* This happens for every frame, on a streaming thread. */
    gst_surface_timeline_defer (
        self->device->timeline, &fence, free_when_idle, self);
  } else {
    gst_surface_timeline_wait (self->device->timeline, &fence, NULL);
    free_when_idle (self);
  }
}

GstSurfaceDevice *
gst_surface_get_device (GstSurface *self)
{
  return self->device;
}

const GstSurfaceLayout *
gst_surface_get_layout (GstSurface *self)
{
  return &self->layout;
}

gpointer
gst_surface_get_release_data (GstSurface *self, GDestroyNotify release)
{
  return self->release == release ? self->release_data : NULL;
}

gboolean
gst_surface_is_on_device (GstSurface *self, guint plane)
{
  LOCK_FOR_SCOPE (self);

  return !gst_surface_device_is_host (self->device) &&
      (self->planes[plane].on_device || self->planes[plane].is_constant);
}

static gboolean
ensure_host_copy (GstSurface *self, GError **error)
{
  if (self->host.data)
    return TRUE;

  if (self->foreign_device &&
      gst_surface_host_block_take_spare (
          &self->host, self->device, self->layout.size)) {
    if (gst_surface_layout_has_padding (&self->layout))
      gst_surface_host_clear_padding (self->host.data, &self->layout);
    return TRUE;
  }
  return gst_surface_host_block_alloc (
      &self->host, self->device, self->layout.size, error);
}

static gboolean
fill_on_device (GstSurface *self, const GstSurfaceAddress *address,
    gsize row_bytes, guint rows, guint16 pattern, GError **error)
{
  GstSurfaceTimeline *timeline = self->device->timeline;
  GstSurfaceFence fence = all_work (self);

  return gst_surface_timeline_order (
             timeline, GST_SURFACE_QUEUE_COMPUTE, &fence, error) &&
      BACKEND (self)->fill (
          self->device, address, row_bytes, rows, pattern, error) &&
      gst_surface_timeline_submit (
          timeline, GST_SURFACE_QUEUE_COMPUTE, &self->writes, error);
}

static gboolean
clear_device_copy (GstSurface *self, GError **error)
{
  GstSurfaceAddress all = { self->memory, 0, self->layout.size };

  for (guint i = 0; i < self->layout.n_planes; i++)
    self->planes[i].on_device = FALSE;
  self->device_padding_dirty = !fill_on_device (
      self, &all, self->layout.size, 1, 0, error);
  return !self->device_padding_dirty;
}

static gboolean
ensure_device_copy (GstSurface *self, GError **error)
{
  if (self->memory || self->foreign_device)
    return TRUE;

  self->memory = BACKEND (self)->alloc (self->device, self->layout.size, error);
  if (!self->memory)
    return FALSE;

  GST_SURFACE_COUNT (allocations, 1);
  GST_SURFACE_COUNT (live_bytes, self->layout.size);
  for (guint i = 0; i < self->layout.n_planes; i++)
    self->planes[i].address = (GstSurfaceAddress){ self->memory,
      self->layout.planes[i].offset, self->layout.planes[i].pitch };
  return clear_device_copy (self, error);
}

/* Enqueues an upload or a download. Only pixels move, never padding. An upload
 * can fill the host copy from @src on the way. */
static gboolean
transfer (GstSurface *self, guint index, GstSurfaceQueue queue,
    const SurfacePlane *src, GError **error)
{
  const GstSurfacePlaneLayout *layout = &self->layout.planes[index];
  GstSurfaceTimeline *timeline = self->device->timeline;
  GstSurfaceAddress host = { self->host.data, layout->offset, layout->pitch };
  GstSurfaceAddress *device = &self->planes[index].address;
  gboolean up = queue == GST_SURFACE_QUEUE_UPLOAD;
  GstSurfaceFence after = up ? all_work (self) : self->writes;
  gboolean ok;

  GST_LOG_OBJECT (self->device, "%s plane %u of %p",
      up ? "uploading" : "downloading", index, self);
  if (!gst_surface_timeline_order (timeline, queue, &after, error))
    return FALSE;

  if (src)
    ok = gst_surface_host_copy_and_upload (self->device, device, &host, src,
        layout->row_bytes, layout->rows, error);
  else
    ok = BACKEND (self)->copy (self->device, queue, up ? device : &host,
        up ? &host : device, layout->row_bytes, layout->rows, error);

  if (up)
    GST_SURFACE_COUNT (uploaded_bytes, layout->row_bytes * layout->rows);
  else
    GST_SURFACE_COUNT (downloaded_bytes, layout->row_bytes * layout->rows);
  /* Even after a failure, some bands may be under way. */
  return gst_surface_timeline_submit (timeline, queue,
             up ? &self->writes : &self->reads, ok ? error : NULL) &&
      ok;
}

/* The transfers that the host has to wait for before @access. */
static GstSurfaceFence
host_fence (GstSurface *self, GstSurfaceAccess access)
{
  GstSurfaceFence fence = { { 0 } };

  fence.points[GST_SURFACE_QUEUE_DOWNLOAD] =
      self->reads.points[GST_SURFACE_QUEUE_DOWNLOAD];
  if (access & GST_SURFACE_ACCESS_WRITE)
    fence.points[GST_SURFACE_QUEUE_UPLOAD] =
        self->writes.points[GST_SURFACE_QUEUE_UPLOAD];
  return fence;
}

static gboolean
wait_to_write_on_host (GstSurface *self, GError **error)
{
  GstSurfaceFence fence = host_fence (self, GST_SURFACE_ACCESS_WRITE);

  return gst_surface_timeline_wait (self->device->timeline, &fence, error);
}

static gboolean
update_host_plane (GstSurface *self, guint index, GError **error)
{
  const GstSurfacePlaneLayout *layout = &self->layout.planes[index];
  Plane *plane = &self->planes[index];

  if (plane->on_host)
    return TRUE;

  if (plane->is_constant) {
    if (!wait_to_write_on_host (self, error))
      return FALSE;
    gst_surface_host_fill (self->host.data + layout->offset, layout->pitch,
        layout->row_bytes, layout->rows, plane->pattern);
    GST_SURFACE_COUNT (filled_bytes, layout->row_bytes * layout->rows);
  } else if (plane->on_device &&
      !transfer (self, index, GST_SURFACE_QUEUE_DOWNLOAD, NULL, error)) {
    return FALSE;
  }
  plane->on_host = TRUE;
  return TRUE;
}

static gboolean
update_device_plane (GstSurface *self, guint index, GError **error)
{
  const GstSurfacePlaneLayout *layout = &self->layout.planes[index];
  Plane *plane = &self->planes[index];

  if (plane->on_device)
    return TRUE;

  if (plane->is_constant) {
    if (!fill_on_device (self, &plane->address, layout->row_bytes, layout->rows,
            plane->pattern, error))
      return FALSE;
    GST_SURFACE_COUNT (filled_bytes, layout->row_bytes * layout->rows);
  } else if (plane->on_host &&
      !transfer (self, index, GST_SURFACE_QUEUE_UPLOAD, NULL, error)) {
    return FALSE;
  }
  plane->on_device = TRUE;
  return TRUE;
}

static gboolean
prepare_host (GstSurface *self, guint planes, GstSurfaceAccess access,
    GstSurfaceFence *fence, GError **error)
{
  LOCK_FOR_SCOPE (self);

  if (!ensure_host_copy (self, error))
    return FALSE;

  for (guint i = 0; i < self->layout.n_planes; i++) {
    Plane *plane = &self->planes[i];

    if (!(planes & (1u << i)))
      continue;

    if (access & GST_SURFACE_ACCESS_READ) {
      self->read_by_host |= plane->on_device && !plane->is_constant;
      if (!update_host_plane (self, i, error))
        return FALSE;
    }
    if (access & GST_SURFACE_ACCESS_WRITE) {
      plane->on_host = TRUE;
      plane->on_device = FALSE;
    }
    if (access & (GST_SURFACE_ACCESS_WRITE | GST_SURFACE_ACCESS_EXPORT))
      plane->is_constant = FALSE;
  }

  self->host_padding_dirty |= (access & GST_SURFACE_ACCESS_EXPORT) != 0;
  *fence = host_fence (self, access);
  return TRUE;
}

guint8 *
gst_surface_access_host (
    GstSurface *self, guint planes, GstSurfaceAccess access, GError **error)
{
  GstSurfaceFence fence;

  /* Waiting is done unlocked, so that other readers can go on meanwhile. */
  if (!prepare_host (self, planes, access, &fence, error) ||
      !gst_surface_timeline_wait (self->device->timeline, &fence, error))
    return NULL;
  return self->host.data;
}

gboolean
gst_surface_access_device (GstSurface *self, guint index,
    GstSurfaceAccess access, GstSurfaceAddress *address, GError **error)
{
  LOCK_FOR_SCOPE (self);
  Plane *plane = &self->planes[index];
  GstSurfaceFence fence;

  if (!ensure_device_copy (self, error))
    return FALSE;
  if ((access & GST_SURFACE_ACCESS_READ) &&
      !update_device_plane (self, index, error))
    return FALSE;

  fence = access & GST_SURFACE_ACCESS_WRITE ? all_work (self) : self->writes;
  if (!gst_surface_timeline_order (
          self->device->timeline, GST_SURFACE_QUEUE_COMPUTE, &fence, error))
    return FALSE;

  if (access & GST_SURFACE_ACCESS_WRITE) {
    plane->on_device = TRUE;
    plane->on_host = FALSE;
  }
  if (access & (GST_SURFACE_ACCESS_WRITE | GST_SURFACE_ACCESS_EXPORT))
    plane->is_constant = FALSE;
  if ((access & GST_SURFACE_ACCESS_WRITE) &&
      (access & GST_SURFACE_ACCESS_EXPORT))
    self->device_padding_dirty = self->memory != NULL;

  *address = plane->address;
  return TRUE;
}

void
gst_surface_add_fence (
    GstSurface *self, GstSurfaceAccess access, const GstSurfaceFence *fence)
{
  LOCK_FOR_SCOPE (self);

  gst_surface_fence_merge (
      access & GST_SURFACE_ACCESS_WRITE ? &self->writes : &self->reads, fence);
}

void
gst_surface_set_constant (GstSurface *self, guint index, guint16 pattern)
{
  LOCK_FOR_SCOPE (self);
  Plane *plane = &self->planes[index];

  if (plane->is_constant && plane->pattern == pattern)
    return;

  plane->is_constant = TRUE;
  plane->pattern = pattern;
  plane->on_host = plane->on_device = FALSE;
}

gboolean
gst_surface_publish (GstSurface *self, GError **error)
{
  LOCK_FOR_SCOPE (self);
  gboolean download = self->read_by_host;

  self->read_by_host = FALSE;
  for (guint i = 0; download && i < self->layout.n_planes; i++) {
    if (!update_host_plane (self, i, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_surface_prefetch (GstSurface *self, guint plane, GError **error)
{
  LOCK_FOR_SCOPE (self);

  return gst_surface_device_is_host (self->device) ||
      (ensure_device_copy (self, error) &&
          update_device_plane (self, plane, error));
}

gboolean
gst_surface_copy_to_device (
    GstSurface *self, guint index, const SurfacePlane *src, GError **error)
{
  LOCK_FOR_SCOPE (self);
  Plane *plane = &self->planes[index];

  if (!ensure_host_copy (self, error) || !ensure_device_copy (self, error) ||
      !wait_to_write_on_host (self, error))
    return FALSE;

  plane->is_constant = FALSE;
  plane->on_host = plane->on_device = transfer (
      self, index, GST_SURFACE_QUEUE_UPLOAD, src, error);
  return plane->on_device;
}

gboolean
gst_surface_clear_padding (GstSurface *self, GError **error)
{
  LOCK_FOR_SCOPE (self);

  if (!gst_surface_layout_has_padding (&self->layout))
    return TRUE;

  /* No transfer touches padding, so there is none to wait for. */
  if (self->host_padding_dirty)
    gst_surface_host_clear_padding (self->host.data, &self->layout);
  self->host_padding_dirty = FALSE;

  return !self->device_padding_dirty || clear_device_copy (self, error);
}

void
gst_surface_recycle (GstSurface *self)
{
  LOCK_FOR_SCOPE (self);

  for (guint i = 0; i < self->layout.n_planes; i++) {
    if (!self->planes[i].is_constant)
      self->planes[i].on_host = self->planes[i].on_device = FALSE;
  }
}
