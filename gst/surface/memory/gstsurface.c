/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurface.h"
#include "gstsurfacerows.h"

#include <gst/surface/device/gstsurfacehostblock.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* Kernels read a frame in place this often, which serves statistics and then a
 * conversion. A plane that is read more is worth its upload. */
#define MAX_READS_IN_PLACE 2

/* With neither copy current and no constant, a plane holds nothing yet, and
 * whichever copy is used first becomes current as it is. */
typedef struct
{
  GstSurfaceAddress address; /* on the device */
  gboolean on_host, on_device;
  gboolean is_constant;
  guint16 pattern;
  gboolean written_in_place;
  guint reads_in_place;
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
  gboolean was_exported; /* its address */
  Plane planes[GST_VIDEO_MAX_PLANES];

  GstSurfaceHazards host_work, device_work;
  GstSurfaceLane *lane; /* of the last write; for work outside any lane */

  /* Somebody else could have written between the rows. */
  gboolean host_padding_dirty, device_padding_dirty;
  gboolean read_by_host, read_by_device; /* since it was last published */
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

static void
free_now (GstSurface *self)
{
  if (self->memory) {
    BACKEND (self)->free (
        self->device, self->memory, self->was_exported ? 0 : self->layout.size);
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

/* The newest work goes first, as it mostly implies the older. */
static void
free_when_idle (gpointer data)
{
  GstSurface *self = data;
  /* With nothing to free or hand back, it need not outlive its work. */
  const gboolean keeps_storage = !self->foreign_device || self->release ||
      self->host.data;
  GstSurfaceFence fence;

  while (gst_surface_hazards_pop (&self->host_work, &fence) ||
      gst_surface_hazards_pop (&self->device_work, &fence)) {
    if (!keeps_storage)
      continue;

    /* These are dropped for every frame, on a streaming thread. */
    if ((self->release || self->foreign_device) &&
        !gst_surface_fence_is_reached (&fence)) {
      gst_surface_release_after (&fence, free_when_idle, self);
      return;
    }
    gst_surface_fence_wait (&fence, NULL);
  }
  free_now (self);
}

void
gst_surface_unref (GstSurface *self)
{
  if (g_atomic_ref_count_dec (&self->refs))
    free_when_idle (self);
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
  if (gst_surface_device_is_host (self->device))
    return FALSE;

  LOCK_FOR_SCOPE (self);
  return self->planes[plane].on_device || self->planes[plane].is_constant ||
      self->planes[plane].written_in_place;
}

gboolean
gst_surface_is_aligned (GstSurface *self, guint index, gsize bytes)
{
  const GstSurfacePlaneLayout *own = &self->layout.planes[index];
  const GstSurfaceAddress *foreign = &self->planes[index].address;

  return (self->foreign_device ?
                 (GPOINTER_TO_SIZE (foreign->base) + foreign->offset) |
                     foreign->pitch :
                 own->offset | own->pitch) %
      bytes ==
      0;
}

gboolean
gst_surface_suits_in_place (GstSurface *self, guint index)
{
  const GstSurfacePlaneLayout *plane = &self->layout.planes[index];

  return !self->foreign_device && !self->foreign_host &&
      (self->device->is_unified ||
          plane->row_bytes * plane->rows <= self->device->max_in_place);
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

static GstSurfaceQueue *
find_queue (GstSurface *self, GstSurfaceDirection direction)
{
  return gst_surface_lane_get_queue (
      gst_surface_lane_find (self->device, self->lane), direction);
}

static gboolean
fill_on_device (GstSurface *self, const GstSurfaceAddress *address,
    gsize row_bytes, guint rows, guint16 pattern, GError **error)
{
  GstSurfaceQueue *queue = find_queue (self, GST_SURFACE_ON_DEVICE);
  gpointer handle = gst_surface_queue_get_handle (queue, error);
  GstSurfaceWaits waits = { 0 };
  GstSurfaceFence fence = { NULL };
  gboolean ok;

  gst_surface_hazards_find (&self->device_work, TRUE, &waits);
  ok = handle && gst_surface_waits_apply (&waits, queue, error) &&
      BACKEND (self)->fill (
          self->device, handle, address, row_bytes, rows, pattern, error) &&
      gst_surface_queue_submit (queue, GST_SURFACE_SUBMIT_PLAIN, &fence, error);
  gst_surface_hazards_add (&self->device_work, TRUE, &fence);
  return ok;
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
transfer (GstSurface *self, guint index, GstSurfaceDirection direction,
    const SurfacePlane *src, GError **error)
{
  const GstSurfacePlaneLayout *layout = &self->layout.planes[index];
  GstSurfaceAddress host = { self->host.data, layout->offset, layout->pitch };
  GstSurfaceAddress *device = &self->planes[index].address;
  GstSurfaceQueue *queue = find_queue (self,
      layout->row_bytes * layout->rows > self->device->max_in_line ?
          direction :
          GST_SURFACE_ON_DEVICE);
  gpointer handle = gst_surface_queue_get_handle (queue, error);
  gboolean up = direction == GST_SURFACE_TO_DEVICE, ok;
  GstSurfaceWaits waits = { 0 };
  GstSurfaceFence fence;

  GST_LOG_OBJECT (self->device, "%s plane %u of %p",
      up ? "uploading" : "downloading", index, self);
  gst_surface_hazards_find (&self->device_work, up, &waits);
  gst_surface_hazards_find (&self->host_work, !up, &waits);
  if (!handle || !gst_surface_waits_apply (&waits, queue, error))
    return FALSE;

  if (src)
    ok = gst_surface_host_copy_and_upload (self->device, handle, device, &host,
        src, layout->row_bytes, layout->rows, error);
  else
    ok = BACKEND (self)->copy (self->device, handle, direction,
        up ? device : &host, up ? &host : device, layout->row_bytes,
        layout->rows, error);

  if (up)
    GST_SURFACE_COUNT (uploaded_bytes, layout->row_bytes * layout->rows);
  else
    GST_SURFACE_COUNT (downloaded_bytes, layout->row_bytes * layout->rows);

  /* Even after a failure, some bands may be under way. */
  ok = gst_surface_queue_submit (
           queue, GST_SURFACE_SUBMIT_AWAITED, &fence, ok ? error : NULL) &&
      ok;
  gst_surface_hazards_add (&self->device_work, up, &fence);
  gst_surface_hazards_add (&self->host_work, !up, &fence);
  return ok;
}

static gboolean
wait_to_write_on_host (GstSurface *self, GError **error)
{
  GstSurfaceWaits waits = { 0 };

  gst_surface_hazards_find (&self->host_work, TRUE, &waits);
  return gst_surface_waits_apply (&waits, NULL, error);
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
      !transfer (self, index, GST_SURFACE_TO_HOST, NULL, error)) {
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
      !transfer (self, index, GST_SURFACE_TO_DEVICE, NULL, error)) {
    return FALSE;
  }
  plane->on_device = TRUE;
  return TRUE;
}

static void
set_written (Plane *plane, gboolean on_host, gboolean on_device)
{
  *plane = (Plane){ plane->address, on_host, on_device };
}

static gboolean
prepare_host (GstSurface *self, guint planes, GstSurfaceAccess access,
    GstSurfaceWaits *waits, GstSurfaceLane **lane, GError **error)
{
  LOCK_FOR_SCOPE (self);

  if (!ensure_host_copy (self, error))
    return FALSE;

  for (guint i = 0; i < self->layout.n_planes; i++) {
    Plane *plane = &self->planes[i];

    if (!(planes & (1u << i)))
      continue;

    if (access & GST_SURFACE_ACCESS_READ) {
      self->read_by_host |= (plane->on_device || plane->written_in_place) &&
          !plane->is_constant;
      if (!update_host_plane (self, i, error))
        return FALSE;
    }
    if (access & GST_SURFACE_ACCESS_WRITE)
      set_written (plane, TRUE, FALSE);
    if (access & GST_SURFACE_ACCESS_EXPORT)
      plane->is_constant = FALSE;
  }

  self->host_padding_dirty |= (access & GST_SURFACE_ACCESS_EXPORT) != 0;
  gst_surface_hazards_find (
      &self->host_work, access & GST_SURFACE_ACCESS_WRITE, waits);
  *lane = self->lane;
  return TRUE;
}

static void
find_device_writes (GstSurface *self, GstSurfaceWaits *waits)
{
  g_mutex_lock (&self->lock);
  gst_surface_hazards_find (&self->device_work, FALSE, waits);
  g_mutex_unlock (&self->lock);
}

/* A download must not hold up the common lane while it waits for an
 * application's stream. */
static gboolean
wait_for_producer (GstSurface *self, GError **error)
{
  GstSurfaceWaits waits = { 0 };

  find_device_writes (self, &waits);
  return !gst_surface_waits_are_open_ended (&waits) ||
      gst_surface_waits_apply (&waits, NULL, error);
}

guint8 *
gst_surface_access_host (
    GstSurface *self, guint planes, GstSurfaceAccess access, GError **error)
{
  GstSurfaceWaits waits = { 0 };
  GstSurfaceLane *lane;

  /* Waiting is done unlocked, so that other readers can go on meanwhile. */
  if ((self->foreign_device && !wait_for_producer (self, error)) ||
      !prepare_host (self, planes, access, &waits, &lane, error) ||
      !gst_surface_waits_apply (&waits, NULL, error) ||
      (lane && !gst_surface_lane_check (lane, error)))
    return NULL;
  return self->host.data;
}

/* Whether the device is to work in the host copy. A small frame is written
 * there if only the host wanted the last one. */
static gboolean
goes_in_place (GstSurface *self, guint index, GstSurfaceAccess access)
{
  const Plane *plane = &self->planes[index];

  if ((access & (GST_SURFACE_ACCESS_EXPORT | GST_SURFACE_ACCESS_TABLE)) ||
      !gst_surface_suits_in_place (self, index))
    return FALSE;
  if (self->device->is_unified && !self->memory)
    return ensure_host_copy (self, NULL) && self->host.pinned.on_device;
  if (!(access & GST_SURFACE_ACCESS_ONCE) || !self->host.pinned.on_device)
    return FALSE;
  if (access & GST_SURFACE_ACCESS_WRITE)
    return !(access & GST_SURFACE_ACCESS_READ) && self->read_by_host &&
        !self->read_by_device;
  return plane->on_host && !plane->on_device && !plane->is_constant &&
      plane->reads_in_place < MAX_READS_IN_PLACE;
}

static gboolean
access_in_place (GstSurface *self, guint index, GstSurfaceAccess access,
    GstSurfaceAddress *address, GError **error)
{
  const GstSurfacePlaneLayout *layout = &self->layout.planes[index];
  gsize crossing = self->device->is_unified ? 0 :
                                              layout->row_bytes * layout->rows;
  Plane *plane = &self->planes[index];

  if ((access & GST_SURFACE_ACCESS_READ) &&
      !update_host_plane (self, index, error))
    return FALSE;

  if (access & GST_SURFACE_ACCESS_WRITE) {
    set_written (plane, TRUE, FALSE);
    plane->written_in_place = TRUE;
    GST_SURFACE_COUNT (downloaded_bytes, crossing);
  } else if (plane->reads_in_place++ == 0) {
    GST_SURFACE_COUNT (uploaded_bytes, crossing);
  }
  *address = (GstSurfaceAddress){ self->host.pinned.on_device, layout->offset,
    layout->pitch };
  return TRUE;
}

static gboolean
access_device_copy (GstSurface *self, guint index, GstSurfaceAccess access,
    GstSurfaceAddress *address, GError **error)
{
  Plane *plane = &self->planes[index];

  if (!ensure_device_copy (self, error) ||
      ((access & GST_SURFACE_ACCESS_READ) &&
          !update_device_plane (self, index, error)))
    return FALSE;

  if (access & GST_SURFACE_ACCESS_WRITE)
    set_written (plane, FALSE, TRUE);
  if (access & GST_SURFACE_ACCESS_EXPORT) {
    plane->is_constant = FALSE;
    self->was_exported = TRUE;
  }
  if ((access & GST_SURFACE_ACCESS_WRITE) &&
      (access & GST_SURFACE_ACCESS_EXPORT))
    self->device_padding_dirty = self->memory != NULL;

  *address = plane->address;
  return TRUE;
}

static GstSurfaceHazards *
get_hazards (GstSurface *self, GstSurfaceAccess access)
{
  return access & GST_SURFACE_ACCESS_IN_PLACE ? &self->host_work :
                                                &self->device_work;
}

gboolean
gst_surface_access_device (GstSurface *self, guint index,
    GstSurfaceAccess *access, GstSurfaceAddress *address,
    GstSurfaceWaits *waits, GError **error)
{
  LOCK_FOR_SCOPE (self);
  gboolean writes = (*access & GST_SURFACE_ACCESS_WRITE) != 0,
           in_place = goes_in_place (self, index, *access);

  *access = in_place ? *access | GST_SURFACE_ACCESS_IN_PLACE :
                       *access & ~GST_SURFACE_ACCESS_IN_PLACE;
  if (writes || !self->lane)
    self->lane = gst_surface_lane_find (self->device, self->lane);
  self->read_by_device |= !writes;

  if (!(in_place ? access_in_place : access_device_copy) (
          self, index, *access, address, error))
    return FALSE;

  gst_surface_hazards_find (get_hazards (self, *access), writes, waits);
  return TRUE;
}

void
gst_surface_add_fence (
    GstSurface *self, GstSurfaceAccess access, const GstSurfaceFence *fence)
{
  LOCK_FOR_SCOPE (self);

  gst_surface_hazards_add (
      get_hazards (self, access), access & GST_SURFACE_ACCESS_WRITE, fence);
}

void
gst_surface_set_constant (GstSurface *self, guint index, guint16 pattern)
{
  LOCK_FOR_SCOPE (self);
  Plane *plane = &self->planes[index];

  if (plane->is_constant && plane->pattern == pattern)
    return;

  *plane = (Plane){ plane->address, .is_constant = TRUE, .pattern = pattern };
}

gboolean
gst_surface_publish (GstSurface *self, GError **error)
{
  LOCK_FOR_SCOPE (self);
  gboolean download = self->read_by_host;

  self->read_by_host = self->read_by_device = FALSE;
  for (guint i = 0; download && i < self->layout.n_planes; i++) {
    if (!update_host_plane (self, i, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_surface_expect_reader (GstSurface *self)
{
  GstSurfaceWaits waits = { 0 };

  find_device_writes (self, &waits);
  for (guint i = 0; i < waits.length; i++)
    gst_surface_fence_poll (&waits.fences[i]);
}

gboolean
gst_surface_prefetch (GstSurface *self, guint plane, GError **error)
{
  LOCK_FOR_SCOPE (self);

  return gst_surface_device_is_host (self->device) ||
      (self->device->is_unified && gst_surface_suits_in_place (self, plane)) ||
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

  set_written (plane, FALSE, FALSE);
  plane->on_host = plane->on_device = transfer (
      self, index, GST_SURFACE_TO_DEVICE, src, error);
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
      set_written (&self->planes[i], FALSE, FALSE);
  }
}
