/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gstnvmmview.h"

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacework.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

static gboolean
is_dma_buf (const GstNvmmView *self)
{
  guint type = gst_nvmm_get_memory_type (self->batch);

  return type == GST_NVMM_MEM_SURFACE_ARRAY || type == GST_NVMM_MEM_HANDLE;
}

static gboolean
cpu_attach (GstNvmmView *self, GstSurfaceDevice *user, GError **error)
{
  GstNvmmImage *image = self->batch->images;

  if (is_dma_buf (self) &&
      gst_nvmm.Map (self->batch, 0, -1,
          self->owned ? GST_NVMM_MAP_READ_WRITE : GST_NVMM_MAP_READ) != 0)
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "NvBufSurfaceMap failed; check that this user is in the video group, "
        "and that memory is free");

  for (guint i = 0; i < self->layout.n_planes; i++) {
    if (is_dma_buf (self))
      self->planes[i] = image->mapped[i];
    else if (image->data)
      self->planes[i] = (guint8 *) image->data + image->offsets[i];
    if (!self->planes[i])
      return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
          "Plane %u of the NvBufSurface has no address", i);
  }
  self->device = gst_surface_device_open (GST_SURFACE_BACKEND_CPU, -1, error);
  return self->device != NULL;
}

static void
cpu_detach (GstNvmmView *self)
{
  if (is_dma_buf (self) && self->batch->images->mapped[0])
    gst_nvmm.UnMap (self->batch, 0, -1);
}

static gboolean
cpu_begin (GstNvmmView *self, GError **error)
{
  return !is_dma_buf (self) || gst_nvmm.SyncForCpu (self->batch, 0, -1) == 0 ||
      GST_SURFACE_FAIL (
          error, RESOURCE, FAILED, "NvBufSurfaceSyncForCpu failed");
}

static gboolean
cpu_end (GstNvmmView *self, GError **error)
{
  return !is_dma_buf (self) ||
      gst_nvmm.SyncForDevice (self->batch, 0, -1) == 0 ||
      GST_SURFACE_FAIL (
          error, RESOURCE, FAILED, "NvBufSurfaceSyncForDevice failed");
}

static const GstNvmmRoute cpu_route = { "cpu-mapping", cpu_attach, cpu_detach,
  cpu_begin, cpu_end };

static void
detach (GstNvmmView *self)
{
  if (self->route && self->route->detach)
    self->route->detach (self);
  self->route = NULL;
  gst_clear_object (&self->device);
}

static gboolean
attach (GstNvmmView *self, const GstNvmmRoute *route, GstSurfaceDevice *user,
    GError **error)
{
  self->route = route;
  if (!route->attach (self, user, error))
    detach (self);
  return self->route != NULL;
}

static gboolean
attach_cuda (GstNvmmView *self, GstSurfaceDevice *user, GError **error)
{
#ifdef HAVE_NVMM_CUDA
  const GstNvmmRoute *route = &gst_nvmm_cuda_pointer_route;

  if (is_dma_buf (self))
    route = gst_nvmm_get_device_info ().driver == GST_NVMM_DRIVER_TYPE_RM ?
        &gst_nvmm_cuda_buffer_route :
        &gst_nvmm_egl_image_route;
  return attach (self, route, user, error);
#else
  return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
      "This build was made without the CUDA toolkit or EGL's headers");
#endif
}

static gboolean
find_route (GstNvmmView *self, GstSurfaceDevice *user, GError **error)
{
  guint type = gst_nvmm_get_memory_type (self->batch);
  gboolean linear = self->batch->images->layout == GST_NVMM_LAYOUT_PITCH;
  g_autoptr (GError) reason = NULL;

  if (type == GST_NVMM_MEM_CUDA_ARRAY || (!linear && !is_dma_buf (self)))
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "Only surface arrays can be read in block-linear layout; put "
        "nvvideoconvert bl-output=false before this element");

  if (type == GST_NVMM_MEM_SYSTEM || type == GST_NVMM_MEM_CUDA_PINNED ||
      (linear && is_dma_buf (self) &&
          user->backend != GST_SURFACE_BACKEND_CUDA))
    return attach (self, &cpu_route, user, error);

  if (attach_cuda (self, user, &reason))
    return TRUE;
  if (!linear)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "Block-linear NVMM can be read only through CUDA; put nvvidconv "
        "bl-output=false before this element. %s",
        reason->message);
  if (!is_dma_buf (self))
    return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
        "This NVMM is GPU memory, which needs CUDA; or use plain video/x-raw "
        "and nvvideoconvert. %s",
        reason->message);

  GST_WARNING ("NVMM goes through the CPU: %s", reason->message);
  return attach (self, &cpu_route, user, error);
}

static void
view_clear (gpointer data)
{
  GstNvmmView *self = data;

  detach (self);
  if (self->owned)
    gst_nvmm.Destroy (self->batch);
}

GstNvmmView *
gst_nvmm_view_ref (GstNvmmView *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
gst_nvmm_view_unref (GstNvmmView *self)
{
  g_atomic_rc_box_release_full (self, view_clear);
}

GstNvmmView *
gst_nvmm_view_create (
    const GstVideoInfo *info, GstSurfaceDevice *user, GError **error)
{
  g_autoptr (GstNvmmView) self = g_atomic_rc_box_new0 (GstNvmmView);

  self->batch = gst_nvmm_create (
      info, user->backend == GST_SURFACE_BACKEND_CUDA ? user->index : 0, error);
  self->owned = self->batch != NULL;
  if (!self->batch ||
      !gst_nvmm_measure (self->batch, info, &self->layout, error) ||
      !find_route (self, user, error))
    return NULL;
  return g_steal_pointer (&self);
}

GstNvmmView *
gst_nvmm_view_borrow (const GstNvmmBatch *batch, const GstVideoInfo *info,
    GstSurfaceDevice *user, GError **error)
{
  g_autoptr (GstNvmmView) self = g_atomic_rc_box_new0 (GstNvmmView);
  GstNvmmImage *image = &self->image_copy;

  memcpy (&self->batch_copy, batch, GST_NVMM_BATCH_SIZE (gst_nvmm.later));
  memcpy (image, batch->images, GST_NVMM_IMAGE_SIZE (gst_nvmm.later));
  memset (image->mapped, 0, sizeof image->mapped);
  image->egl_image = NULL;
  if (gst_nvmm.later)
    image->later_cuda_buffer = NULL;
  self->batch = &self->batch_copy;
  self->batch->images = image;
  self->batch->n_images = self->batch->n_filled = 1;

  if (!gst_nvmm_measure (self->batch, info, &self->layout, error) ||
      !find_route (self, user, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
gst_nvmm_view_shows (const GstNvmmView *self, const GstNvmmBatch *batch,
    const GstVideoInfo *info)
{
  const GstNvmmImage *ours = self->batch->images, *theirs = batch->images;
  GstSurfaceLayout layout;

  return ours->descriptor == theirs->descriptor && ours->data == theirs->data &&
      ours->layout == theirs->layout &&
      memcmp (ours->offsets, theirs->offsets, sizeof ours->offsets) == 0 &&
      gst_nvmm_measure (batch, info, &layout, NULL) &&
      gst_surface_layout_is_equal (&layout, &self->layout);
}

typedef struct
{
  GstNvmmView *view;
  GstBuffer *buffer;
} Hold;

static void
hold_free (gpointer data)
{
  g_autofree Hold *hold = data;

  /* In this order: the buffer's owner may destroy the surface. */
  gst_nvmm_view_unref (hold->view);
  gst_clear_buffer (&hold->buffer);
}

/* The library maps each plane by itself. Returns the lowest address. */
static gpointer
span_planes (const GstNvmmView *self, GstSurfaceLayout *layout)
{
  gpointer first = self->planes[0];

  for (guint i = 1; i < layout->n_planes; i++) {
    if ((guintptr) self->planes[i] < (guintptr) first)
      first = self->planes[i];
  }

  layout->scattered = TRUE;
  layout->size = 0;
  for (guint i = 0; i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];

    plane->offset = (guintptr) self->planes[i] - (guintptr) first;
    layout->size = MAX (
        layout->size, plane->offset + gst_surface_plane_layout_extent (plane));
  }
  return first;
}

GstSurface *
gst_nvmm_view_open (GstNvmmView *self, GstBuffer *buffer, GError **error)
{
  GstSurfaceAddress addresses[GST_NVMM_MAX_PLANES];
  GstSurfaceLayout layout = self->layout;
  GstSurfaceParams params = {
    .device = self->device, .layout = &layout, .release = hold_free
  };
  Hold hold;

  if (self->route->begin && !self->route->begin (self, error))
    return NULL;

  if (gst_surface_device_is_host (self->device)) {
    params.host = span_planes (self, &layout);
  } else {
    for (guint i = 0; i < layout.n_planes; i++)
      addresses[i] =
          (GstSurfaceAddress){ self->planes[i], 0, layout.planes[i].pitch };
    params.device_planes = addresses;
  }

  hold = (Hold){ gst_nvmm_view_ref (self),
    buffer ? gst_buffer_ref (buffer) : NULL };
  params.release_data = g_memdup2 (&hold, sizeof hold);
  return gst_surface_new (&params);
}

gboolean
gst_nvmm_view_finish (GstNvmmView *self, GstSurface *surface, GError **error)
{
  GstSurfacePlane planes[GST_NVMM_MAX_PLANES];
  GstSurfaceUse uses[GST_NVMM_MAX_PLANES];
  GstSurfaceAddress addresses[GST_NVMM_MAX_PLANES];
  GstSurfaceQueue *queue;
  GstSurfaceFence fence;

  /* Reading a plane fills it if it is constant, and moves it if it must. */
  if (gst_surface_device_is_host (self->device))
    return gst_surface_access_host (
               surface, G_MAXUINT, GST_SURFACE_ACCESS_READ, error) &&
        self->route->end (self, error);

  for (guint i = 0; i < self->layout.n_planes; i++) {
    planes[i] = gst_surface_get_plane (surface, i);
    uses[i] = (GstSurfaceUse){ &planes[i], GST_SURFACE_ACCESS_READ };
  }
  queue = gst_surface_lane_get_queue (
      gst_surface_lane_find (self->device, NULL), GST_SURFACE_ON_DEVICE);
  return gst_surface_work_begin (
             queue, uses, self->layout.n_planes, addresses, error) &&
      gst_surface_queue_submit (
          queue, GST_SURFACE_SUBMIT_AWAITED, &fence, error) &&
      gst_surface_fence_wait (&fence, error);
}
