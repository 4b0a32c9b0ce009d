/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Surfaces to and from GStreamer's CUDA memory. That library is unstable and
 * may be absent, so it is loaded at run time, and its headers give only the
 * public fields of two structs. */

#include "gstsurfacecudadevice.h"

#include <gmodule.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacekind.h>

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudabufferpool.h>

#define CONTEXT_TYPE "gst.cuda.context"

/* Stock elements read each plane through a texture, and must first copy one
 * that does not start at a multiple of this. */
#define TEXTURE_ALIGN 512

static struct
{
  gboolean (*load_library) (void);
  void (*memory_init_once) (void);
  GType (*context_get_type) (void);
  CUcontext (*context_get_handle) (GstCudaContext *context);
  GstCudaContext *(*context_new_wrapped) (CUcontext context, CUdevice device);
  GType (*buffer_pool_get_type) (void);
  GstBufferPool *(*buffer_pool_new) (GstCudaContext *context);
  GstContext *(*make_context) (GstCudaContext *context);

  /* Since 1.24. Before it, all CUDA memory is complete when it is pushed. */
  GstMiniObject *(*memory_get_stream) (GstCudaMemory *memory);
  GstMiniObject *(*stream_new) (GstCudaContext *context);
  CUstream (*stream_get_handle) (GstMiniObject *stream);
  void (*config_set_stream) (GstStructure *config, GstMiniObject *stream);
  GstMemory *(*allocator_alloc_wrapped) (gpointer allocator,
      GstCudaContext *context, GstMiniObject *stream, const GstVideoInfo *info,
      CUdeviceptr pointer, gpointer user_data, GDestroyNotify notify);
} gstcuda;

static GstSurfaceDevice *
device_for (GstCudaContext *context)
{
  return gst_surface_cuda_device_for_context (
      gstcuda.context_get_handle (context), GST_OBJECT (context), NULL);
}

static void
release_primary (gpointer device)
{
  gst_surface_cu.DevicePrimaryCtxRelease (GPOINTER_TO_INT (device) - 1);
}

/* Stock elements compare these objects by pointer, so a device has just one. */
static GstCudaContext *
context_for (GstSurfaceDevice *device)
{
  g_autoptr (GstSurfaceDevice) same = NULL;
  GstCudaContext *context;
  CUcontext primary;

  if (!GST_IS_SURFACE_CUDA_DEVICE (device))
    return NULL;

  context = (GstCudaContext *) gst_surface_cuda_device_get_owner (device);
  if (context)
    return context;

  context = gstcuda.context_new_wrapped (
      gst_surface_cuda_device_get_context (device), device->index);
  if (!context)
    return NULL;

  /* It may well outlive the device. */
  if (gst_surface_cuda_device_is_primary (device) &&
      gst_surface_cu.DevicePrimaryCtxRetain (&primary, device->index) ==
          CUDA_SUCCESS)
    g_object_set_data_full (G_OBJECT (context), "gst-surface-primary",
        GINT_TO_POINTER (device->index + 1), release_primary);

  same = device_for (context);
  gst_object_unref (context);
  return (GstCudaContext *) gst_surface_cuda_device_get_owner (same);
}

static GstSurfaceDevice *
device_from_context (const GstContext *context)
{
  g_autoptr (GstObject) object = NULL;

  if (!gst_structure_get (gst_context_get_structure (context), CONTEXT_TYPE,
          gstcuda.context_get_type (), &object, NULL) ||
      !object)
    return NULL;
  return device_for ((GstCudaContext *) object);
}

static GstContext *
context_new (GstSurfaceDevice *device)
{
  g_autoptr (GstObject) context = (GstObject *) context_for (device);

  return context ? gstcuda.make_context ((GstCudaContext *) context) : NULL;
}

static GstCudaMemory *
peek_memory (GstBuffer *buffer)
{
  return (GstCudaMemory *) gst_buffer_peek_memory (buffer, 0);
}

static gboolean
has_memory (GstMemory *memory)
{
  return gst_memory_is_type (memory, "gst.cuda.memory");
}

/* Only the device lasts. Each frame needs a map, by which the memory knows
 * whether its host copy is current. */
static gboolean
import_memory (GstMemory *memory, GstSurfaceImport *import)
{
  import->device = device_for (((GstCudaMemory *) memory)->context);
  return import->device != NULL;
}

static CUstream
get_stream (GstBuffer *buffer)
{
  GstMiniObject *stream = gstcuda.memory_get_stream ?
      gstcuda.memory_get_stream (peek_memory (buffer)) :
      NULL;

  return stream ? gstcuda.stream_get_handle (stream) : NULL;
}

static GstSurface *
open_frame (const GstSurfaceImport *import, GstBuffer *buffer,
    const GstVideoInfo *info, GstMapFlags flags, GError **error)
{
  GstSurfaceDevice *device = import->device;
  GstSurfaceLayout layout;
  GstSurfaceAddress planes[GST_VIDEO_MAX_PLANES];
  GstSurfaceParams params = {
    .device = device, .layout = &layout, .device_planes = planes
  };
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  CUstream stream = get_stream (buffer);
  GstMapInfo map;

  if (!gst_surface_layout_init_from_buffer (&layout, info, buffer, 0, error))
    return NULL;
  if (!gst_memory_map (memory, &map, flags | GST_MAP_CUDA)) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
        "Could not map CUDA memory on its device");
    return NULL;
  }
  for (guint i = 0; i < layout.n_planes; i++)
    planes[i] = (GstSurfaceAddress){ map.data, layout.planes[i].offset,
      layout.planes[i].pitch };
  gst_memory_unmap (memory, &map);

  /* Not all producers write in a stream (decoders do not), so only holding the
   * buffer keeps them off it. */
  if (!(flags & GST_MAP_WRITE)) {
    params.release = (GDestroyNotify) gst_buffer_unref;
    params.release_data = gst_buffer_ref (buffer);
  }
  return gst_surface_cuda_wrap (&params, stream, NULL, error);
}

/* Completes @planes on the device, as seen from @stream or else from the host.
 */
static gboolean
hand_over (GstSurface *surface, CUstream stream, GstSurfaceAddress *planes,
    GError **error)
{
  GstSurfaceDevice *device = gst_surface_get_device (surface);
  GstSurfaceWaits waits = { 0 };
  GstSurfaceQueue *queue;
  gboolean ok;

  for (guint i = 0; i < gst_surface_get_layout (surface)->n_planes; i++) {
    GstSurfaceAccess access = GST_SURFACE_ACCESS_READ |
        GST_SURFACE_ACCESS_EXPORT;

    if (!gst_surface_access_device (
            surface, i, &access, &planes[i], &waits, error))
      return FALSE;
  }

  queue = stream ? gst_surface_device_borrow_queue (device, stream) : NULL;
  ok = gst_surface_waits_apply (&waits, queue, error);
  if (queue)
    gst_surface_device_return_queue (queue, NULL, NULL);
  return ok;
}

static gboolean
publish (GstSurface *surface, GstBuffer *buffer, GError **error)
{
  GstSurfaceAddress planes[GST_VIDEO_MAX_PLANES];

  return hand_over (surface, get_stream (buffer), planes, error);
}

/* The stream of the CUDA memory that we make in this thread's lane. */
static GstMiniObject *
peek_own_stream (GstSurfaceDevice *device, GstCudaContext *context)
{
  GData **data = gst_surface_lane_get_data (
      gst_surface_lane_find (device, NULL));
  GstMiniObject *stream;

  GST_OBJECT_LOCK (device);
  stream = g_datalist_get_data (data, "gst-cuda-stream");
  if (!stream) {
    stream = gstcuda.stream_new (context);
    g_datalist_set_data_full (data, "gst-cuda-stream", stream,
        (GDestroyNotify) gst_mini_object_unref);
  }
  GST_OBJECT_UNLOCK (device);

  return stream;
}

typedef struct
{
  GstBuffer *buffer;
  GstSurface *surface;
  CUstream stream;
} Export;

static void
export_free (gpointer data)
{
  g_autofree Export *export = data;
  GstSurfacePlane plane = gst_surface_get_plane (export->surface, 0);
  const GstSurfaceUse use = { &plane, GST_SURFACE_ACCESS_READ };

  gst_surface_cuda_stream_end (gst_surface_get_device (export->surface),
      export->stream, &use, 1, NULL, NULL);
  gst_surface_unref (export->surface);
  gst_buffer_unref (export->buffer);
}

/* CUDA memory takes its geometry from the first plane: one pitch, with each
 * plane straight after the last. */
static gboolean
fit_cuda_geometry (const GstSurfaceLayout *layout,
    const GstSurfaceAddress *planes, GstVideoInfo *info)
{
  info->size = 0;
  for (guint i = 0; i < layout->n_planes; i++) {
    if (planes[i].pitch != planes[0].pitch ||
        layout->planes[i].row_bytes > layout->planes[0].row_bytes ||
        gst_surface_cuda_pointer (&planes[i]) % TEXTURE_ALIGN != 0 ||
        gst_surface_cuda_pointer (&planes[i]) !=
            gst_surface_cuda_pointer (&planes[0]) + info->size)
      return FALSE;

    info->offset[i] = info->size;
    info->stride[i] = (gint) planes[i].pitch;
    info->size += planes[i].pitch * layout->planes[i].rows;
  }
  /* A texture's rows have an alignment too. */
  return planes[0].pitch % 32 == 0 && !layout->field_chroma;
}

static GstBuffer *
export_surface (
    GstSurface *surface, GstBuffer *parent, const GstVideoInfo *caps_info)
{
  const GstSurfaceLayout *layout = gst_surface_get_layout (surface);
  GstSurfaceAddress planes[GST_VIDEO_MAX_PLANES] = { { NULL } };
  g_autoptr (GstObject) context = NULL;
  GstVideoInfo info = *caps_info;
  GstMiniObject *stream;
  GstMemory *memory;
  GstBuffer *buffer;
  Export export;

  if (!gstcuda.allocator_alloc_wrapped)
    return NULL;

  context = (GstObject *) context_for (gst_surface_get_device (surface));
  stream = context ? peek_own_stream (gst_surface_get_device (surface),
                         (GstCudaContext *) context) :
                     NULL;
  if (!stream)
    return NULL;

  export = (Export){ parent, surface, gstcuda.stream_get_handle (stream) };
  if (!hand_over (surface, export.stream, planes, NULL) ||
      !fit_cuda_geometry (layout, planes, &info))
    return NULL;

  gst_buffer_ref (export.buffer);
  gst_surface_ref (export.surface);
  memory = gstcuda.allocator_alloc_wrapped (NULL, (GstCudaContext *) context,
      stream, &info, gst_surface_cuda_pointer (&planes[0]),
      g_memdup2 (&export, sizeof export), export_free);
  /* The frame may be shared. The second flag, NEED_SYNC, is not in 1.22. */
  GST_MINI_OBJECT_FLAG_SET (
      memory, GST_MEMORY_FLAG_READONLY | GST_MEMORY_FLAG_LAST << 2);

  buffer = gst_buffer_new ();
  gst_buffer_append_memory (buffer, memory);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      layout->format, info.width, info.height, layout->n_planes, info.offset,
      info.stride);
  return buffer;
}

static GstBufferPool *
get_pool (GstSurfaceDevice *device, GstBufferPool *offered, GstElement *owner)
{
  g_autoptr (GstObject) context = (GstObject *) context_for (device);
  GstMiniObject *stream;
  GstBufferPool *pool;

  if (!context)
    return NULL;

  /* Downstream's pool carries the stream in which downstream works. */
  if (offered &&
      G_TYPE_CHECK_INSTANCE_TYPE (offered, gstcuda.buffer_pool_get_type ()) &&
      gstcuda.context_get_handle (((GstCudaBufferPool *) offered)->context) ==
          gst_surface_cuda_device_get_context (device))
    return gst_object_ref (offered);

  pool = gstcuda.buffer_pool_new ((GstCudaContext *) context);
  stream = gstcuda.stream_new ?
      gstcuda.stream_new ((GstCudaContext *) context) :
      NULL;
  if (stream)
    g_object_set_data_full (G_OBJECT (pool), "gst-surface-stream", stream,
        (GDestroyNotify) gst_mini_object_unref);
  return pool;
}

static void
configure_pool (GstBufferPool *pool, GstStructure *config)
{
  GstMiniObject *stream = g_object_get_data (
      G_OBJECT (pool), "gst-surface-stream");

  if (stream)
    gstcuda.config_set_stream (config, stream);
}

static gboolean
load_library (void)
{
  GModule *module;

  if (!gst_surface_cuda_load (NULL))
    return FALSE;

  module = g_module_open (
      "libgstcuda-1.0.so.0", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
#define LOAD_AS(symbol, name) \
  g_module_symbol (module, symbol, (gpointer *) &gstcuda.name)
#define LOAD(name) LOAD_AS ("gst_cuda_" #name, name)
  if (!module || !LOAD (load_library) || !LOAD (memory_init_once) ||
      !LOAD (context_get_type) || !LOAD (context_get_handle) ||
      !LOAD (context_new_wrapped) || !LOAD (buffer_pool_get_type) ||
      !LOAD (buffer_pool_new) ||
      !LOAD_AS ("gst_context_new_cuda_context", make_context) ||
      !gstcuda.load_library ())
    return FALSE;

  if (LOAD (stream_get_handle) &&
      LOAD_AS ("gst_buffer_pool_config_set_cuda_stream", config_set_stream)) {
    LOAD (memory_get_stream);
    LOAD (stream_new);
    LOAD (allocator_alloc_wrapped);
  }
#undef LOAD
#undef LOAD_AS

  gstcuda.memory_init_once ();
  return TRUE;
}

static gboolean
load (void)
{
  static gboolean loaded;
  static gsize once;

  if (g_once_init_enter (&once)) {
    loaded = load_library ();
    g_once_init_leave (&once, 1);
  }
  return loaded;
}

const GstSurfaceKind gst_surface_cuda_memory_kind = {
  .feature = "memory:CUDAMemory",
  /* Those of ours that it holds in every version. */
  .formats = "{ NV12, NV21, I420, Y444, P010_10LE, Y444_16LE, RGBA }",
  .backend = GST_SURFACE_BACKEND_CUDA,
  .needs = "the cuda backend and GStreamer's CUDA library",
  .has_memory = has_memory,
  .load = load,
  .context_type = CONTEXT_TYPE,
  .device_from_context = device_from_context,
  .context_new = context_new,
  .import = import_memory,
  .open = open_frame,
  .publish = publish,
  .export = export_surface,
  .export_align = TEXTURE_ALIGN,
  .get_pool = get_pool,
  .configure_pool = configure_pool,
};
