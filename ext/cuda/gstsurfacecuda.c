/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The interface for applications. It exists in every build, so that a program
 * links either way. */

#include "config.h"

#include <gst/surface/gstsurfacecuda.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/device/gstsurfacerelease.h>
#include <gst/surface/element/gstsurfaceinput.h>
#include <gst/surface/memory/gstsurfacememory.h>

#ifdef HAVE_CUDA

#include "gstsurfacecudadevice.h"

typedef struct
{
  GstSurfaceDevice *device;
  CUstream stream;
  GstBuffer *buffer;
  GstSurfaceInput input;
  GstSurfaceFrame frame;
  GstSurfaceUse uses[GST_VIDEO_MAX_PLANES];
} Mapping;

static GstSurfaceDevice *
get_current_device (GError **error)
{
  CUcontext context = NULL;

  if (!gst_surface_cuda_load (error))
    return NULL;

  gst_surface_cu.CtxGetCurrent (&context);
  if (!context) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "This thread has no current CUDA context; call cuCtxPushCurrent() or "
        "cudaSetDevice() first");
    return NULL;
  }
  return gst_surface_cuda_device_for_context (context, NULL, error);
}

static gboolean
read_planes (const GstSurfaceLayout *layout, const GstSurfaceCudaPlane *planes,
    GstSurfaceAddress *addresses, GError **error)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    if (!planes[i].data)
      return GST_SURFACE_FAIL (
          error, STREAM, FORMAT, "Plane %u has no address", i);
    if (planes[i].pitch < layout->planes[i].row_bytes ||
        planes[i].pitch > G_MAXINT)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "Plane %u has a pitch of %zu, but its rows are %zu bytes", i,
          planes[i].pitch, layout->planes[i].row_bytes);
    addresses[i] = (GstSurfaceAddress){ planes[i].data, 0, planes[i].pitch };
  }
  return TRUE;
}

GstBuffer *
gst_surface_cuda_buffer_wrap (const GstVideoInfo *info,
    const GstSurfaceCudaPlane *planes, struct CUevent_st *ready,
    GDestroyNotify release, gpointer user_data, GError **error)
{
  GstSurfaceAddress addresses[GST_VIDEO_MAX_PLANES];
  g_autoptr (GstSurfaceDevice) device = NULL;
  g_autoptr (GstSurface) surface = NULL;
  GstSurfaceLayout layout;
  GstBuffer *buffer;

  g_return_val_if_fail (info && info->finfo && planes, NULL);

  if (gst_surface_layout_check (info, error)) {
    /* The host copy, made only if somebody maps it, has GStreamer's layout. */
    GstVideoInfo standard;

    gst_video_info_set_format (
        &standard, GST_VIDEO_INFO_FORMAT (info), info->width, info->height);
    gst_surface_layout_init (&layout, &standard);
    if (read_planes (&layout, planes, addresses, error))
      device = get_current_device (error);
  }
  if (!device) {
    if (release)
      release (user_data);
    return NULL;
  }

  surface = gst_surface_cuda_wrap (
      &(GstSurfaceParams){
          .device = device,
          .layout = &layout,
          .device_planes = addresses,
          .release = release,
          .release_data = user_data,
      },
      NULL, ready, error);
  if (!surface)
    return NULL;

  buffer = gst_surface_buffer_new (surface, NULL);
  GST_MINI_OBJECT_FLAG_SET (
      gst_buffer_peek_memory (buffer, 0), GST_MEMORY_FLAG_READONLY);
  return buffer;
}

/* A frame from elsewhere is staged through a pool that has to outlast the
 * mapping, and must not outlast the application's buffers, as its context need
 * not. So the memories that went through it own it, and a new memory borrows
 * that of the last. */
#define STAGING_QUARK g_quark_from_static_string ("gst-surface-staging")
G_LOCK_DEFINE_STATIC (staging);
static GWeakRef last_staging;

static gboolean
stage (Mapping *self, GError **error)
{
  GstMiniObject *memory = GST_MINI_OBJECT (
      gst_buffer_peek_memory (self->buffer, 0));
  GstSurfaceInput *input = &self->input;

  G_LOCK (staging);
  g_set_object (
      &input->staging, gst_mini_object_get_qdata (memory, STAGING_QUARK));
  G_UNLOCK (staging);
  if (!input->staging)
    input->staging = g_weak_ref_get (&last_staging);

  if (!gst_surface_input_stage (
          input, &self->frame, GST_SURFACE_ALL_PLANES, self->device, error))
    return FALSE;

  if (self->frame.staged) {
    g_weak_ref_set (&last_staging, input->staging);
    G_LOCK (staging);
    gst_mini_object_set_qdata (memory, STAGING_QUARK,
        gst_object_ref (input->staging), gst_object_unref);
    G_UNLOCK (staging);
  }
  return TRUE;
}

static void
mapping_free (Mapping *self)
{
  gst_surface_frame_close (&self->frame);
  gst_surface_input_clear (&self->input);
  gst_clear_buffer (&self->buffer);
  gst_clear_object (&self->device);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Mapping, mapping_free)

static gboolean
may_write (GstBuffer *buffer)
{
  for (guint i = 0; i < gst_buffer_n_memory (buffer); i++) {
    if (GST_MEMORY_IS_READONLY (gst_buffer_peek_memory (buffer, i)))
      return FALSE;
  }
  return gst_buffer_is_writable (buffer) &&
      gst_buffer_is_all_memory_writable (buffer);
}

static gboolean
check_writable (const Mapping *self, GError **error)
{
  for (guint i = 0; i < self->frame.layout.n_planes; i++) {
    GstSurface *surface = self->frame.planes[i].surface;

    if (!surface || gst_surface_get_device (surface) != self->device)
      return GST_SURFACE_FAIL (error, RESOURCE, WRITE,
          "Only a frame in the current CUDA context can be mapped for writing");
  }
  return TRUE;
}

gboolean
gst_surface_cuda_buffer_map (GstBuffer *buffer, const GstVideoInfo *info,
    GstMapFlags flags, struct CUstream_st *stream, GstSurfaceCudaMap *map,
    GError **error)
{
  GstSurfaceAddress addresses[GST_VIDEO_MAX_PLANES];
  gboolean writes = (flags & GST_MAP_WRITE) != 0;
  g_autoptr (Mapping) self = NULL;

  g_return_val_if_fail (
      GST_IS_BUFFER (buffer) && info && info->finfo && map, FALSE);

  *map = (GstSurfaceCudaMap){ 0 };
  if (writes && !may_write (buffer))
    return GST_SURFACE_FAIL (error, RESOURCE, WRITE,
        "The buffer or its memory is shared or read-only, so it cannot be "
        "mapped for writing");
  if (!gst_surface_layout_check (info, error))
    return FALSE;

  self = g_new0 (Mapping, 1);
  self->stream = stream;
  self->buffer = gst_buffer_ref (buffer);
  self->input.info = *info;
  self->device = get_current_device (error);
  if (!self->device ||
      !gst_surface_frame_open (&self->frame, buffer, info, 0,
          writes ? GST_MAP_READWRITE : GST_MAP_READ, error) ||
      (writes && !check_writable (self, error)) || !stage (self, error))
    return FALSE;

  for (guint i = 0; i < self->frame.layout.n_planes; i++)
    self->uses[i] = (GstSurfaceUse){ &self->frame.planes[i],
      GST_SURFACE_ACCESS_EXPORT |
          (writes ? GST_SURFACE_ACCESS_READWRITE : GST_SURFACE_ACCESS_READ) };
  if (!gst_surface_cuda_stream_begin (self->device, stream, self->uses,
          self->frame.layout.n_planes, addresses, error))
    return FALSE;

  map->n_planes = self->frame.layout.n_planes;
  for (guint i = 0; i < map->n_planes; i++)
    map->planes[i] = (GstSurfaceCudaPlane){
      (guint8 *) addresses[i].base + addresses[i].offset, addresses[i].pitch
    };
  map->priv = g_steal_pointer (&self);
  return TRUE;
}

void
gst_surface_cuda_buffer_unmap (GstSurfaceCudaMap *map)
{
  g_autoptr (Mapping) self = NULL;
  g_autoptr (GError) error = NULL;
  GstSurfaceFence fence;

  g_return_if_fail (map && map->priv);

  self = g_steal_pointer (&map->priv);
  if (gst_surface_cuda_stream_end (self->device, self->stream, self->uses,
          map->n_planes, &fence, &error) &&
      self->frame.imported && (self->uses[0].access & GST_SURFACE_ACCESS_WRITE))
    gst_surface_frame_publish (&self->frame, &error);
  if (error)
    GST_ERROR ("%s", error->message);

  /* Reusing or freeing the copy sooner would make the host wait for @stream. */
  if (self->frame.staged)
    gst_surface_release_after (&fence, (GDestroyNotify) gst_buffer_unref,
        g_steal_pointer (&self->frame.staged));
}

#else

static gboolean
fail_without_cuda (GError **error)
{
  return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
      "This build has no cuda backend; install the CUDA toolkit and build "
      "again");
}

GstBuffer *
gst_surface_cuda_buffer_wrap (const GstVideoInfo *info,
    const GstSurfaceCudaPlane *planes, struct CUevent_st *ready,
    GDestroyNotify release, gpointer user_data, GError **error)
{
  fail_without_cuda (error);
  if (release)
    release (user_data);
  return NULL;
}

gboolean
gst_surface_cuda_buffer_map (GstBuffer *buffer, const GstVideoInfo *info,
    GstMapFlags flags, struct CUstream_st *stream, GstSurfaceCudaMap *map,
    GError **error)
{
  return fail_without_cuda (error);
}

void
gst_surface_cuda_buffer_unmap (GstSurfaceCudaMap *map)
{
  g_return_if_reached ();
}

#endif
