/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstnvmmcuda.h"

#include <gst/surface/device/gstsurfaceerror.h>

#define check gst_surface_cuda_check
#define ENTER(view)                                                           \
  G_GNUC_UNUSED g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter ( \
      (view)->device)

typedef struct
{
  CUgraphicsResource resource;
  /* Kernels cannot address a block-linear image. Each frame of it is copied
   * from its arrays to rows. */
  CUarray arrays[GST_NVMM_MAX_PLANES];
  CUdeviceptr rows;
} Attachment;

GstNvmmCudaApi *
gst_nvmm_cuda_get_api (void)
{
  static GstNvmmCudaApi api;
  static gsize once;

  if (g_once_init_enter (&once)) {
#define LOAD(name, version) \
  api.name = gst_surface_cuda_get_symbol ("cu" #name, version, NULL);
    GST_NVMM_CUDA_FUNCTIONS (LOAD)
#undef LOAD
    g_once_init_leave (&once, 1);
  }
  return &api;
}

static gboolean
is_linear (const GstNvmmView *view)
{
  return view->batch->images->layout == GST_NVMM_LAYOUT_PITCH;
}

/* In the context of @user, or else in the primary one of the surface's GPU. */
static gboolean
start (GstNvmmView *view, GstSurfaceDevice *user, GError **error)
{
  view->device = user && user->backend == GST_SURFACE_BACKEND_CUDA ?
      gst_object_ref (user) :
      gst_surface_device_open (
          GST_SURFACE_BACKEND_CUDA, (gint) view->batch->gpu, error);
  view->route_data = view->device ? g_new0 (Attachment, 1) : NULL;
  return view->device != NULL;
}

static gboolean
place_planes (GstNvmmView *view, guint8 *data, GError **error)
{
  for (guint i = 0; data && i < view->layout.n_planes; i++)
    view->planes[i] = data + view->batch->images->offsets[i];
  return data ||
      GST_SURFACE_FAIL (
          error, RESOURCE, FAILED, "The NvBufSurface has no CUDA address");
}

static gboolean
allocate_rows (GstNvmmView *view, GError **error)
{
  Attachment *self = view->route_data;

  if (!check (gst_surface_cu.MemAlloc (&self->rows, view->layout.size),
          "allocate rows for a block-linear frame", error))
    return FALSE;

  for (guint i = 0; i < view->layout.n_planes; i++)
    view->planes[i] =
        (gpointer) (guintptr) (self->rows + view->layout.planes[i].offset);
  return TRUE;
}

static gboolean
copy_arrays (GstNvmmView *view, GError **error)
{
  const Attachment *self = view->route_data;

  if (self->rows) {
    ENTER (view);

    for (guint i = 0; i < view->layout.n_planes; i++) {
      const GstSurfacePlaneLayout *plane = &view->layout.planes[i];
      const CUDA_MEMCPY2D copy = {
        .srcMemoryType = CU_MEMORYTYPE_ARRAY,
        .srcArray = self->arrays[i],
        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
        .dstDevice = self->rows + plane->offset,
        .dstPitch = plane->pitch,
        .WidthInBytes = plane->row_bytes,
        .Height = plane->rows,
      };

      if (!check (gst_surface_cu.Memcpy2DAsync (&copy, CU_STREAM_PER_THREAD),
              "read a block-linear frame", error))
        return FALSE;
    }
    return check (gst_surface_cu.StreamSynchronize (CU_STREAM_PER_THREAD),
        "finish reading a block-linear frame", error);
  }
  return TRUE;
}

static void
detach (GstNvmmView *view)
{
  g_autofree Attachment *self = g_steal_pointer (&view->route_data);
  const GstNvmmImage *image = view->batch->images;

  if (self) {
    ENTER (view);

    if (self->rows)
      gst_surface_cu.MemFree (self->rows);
    if (self->resource)
      gst_nvmm_cuda_get_api ()->GraphicsUnregisterResource (self->resource);
    if (view->route == &gst_nvmm_egl_image_route && image->egl_image)
      gst_nvmm.UnMapEglImage (view->batch, 0);
    if (view->route == &gst_nvmm_cuda_buffer_route && image->later_cuda_buffer)
      gst_nvmm.UnMapCudaBuffer (view->batch, 0);
  }
}

static gboolean
register_egl_image (GstNvmmView *view, GError **error)
{
  ENTER (view);
  const GstNvmmCudaApi *api = gst_nvmm_cuda_get_api ();
  Attachment *self = view->route_data;
  CUgraphicsResource resource;
  CUeglFrame frame;

  if (!api->GraphicsEGLRegisterImage || !api->GraphicsResourceGetMappedEglFrame)
    return GST_SURFACE_FAIL (
        error, RESOURCE, NOT_FOUND, "This CUDA driver cannot use EGL images");
  if (gst_nvmm.MapEglImage (view->batch, 0) != 0)
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "NvBufSurfaceMapEglImage failed; under ssh -X, unset DISPLAY");

  if (!check (api->GraphicsEGLRegisterImage (&resource,
                  view->batch->images->egl_image,
                  CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE),
          "register an EGL image", error))
    return FALSE;
  self->resource = resource;
  if (!check (api->GraphicsResourceGetMappedEglFrame (&frame, resource, 0, 0),
          "find the planes of an EGL image", error))
    return FALSE;

  if (frame.planeCount != view->layout.n_planes ||
      is_linear (view) != (frame.frameType == CU_EGL_FRAME_TYPE_PITCH))
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "CUDA sees %u planes of frame type %d in the EGL image, unlike the "
        "NvBufSurface",
        frame.planeCount, frame.frameType);

  /* The frame has only the first plane's pitch; the layout has them all. */
  for (guint i = 0; i < frame.planeCount; i++) {
    if (is_linear (view))
      view->planes[i] = frame.frame.pPitch[i];
    else
      self->arrays[i] = frame.frame.pArray[i];
  }
  return is_linear (view) || allocate_rows (view, error);
}

static gboolean
map_cuda_buffer (GstNvmmView *view, GError **error)
{
  ENTER (view);
  const GstNvmmCudaApi *api = gst_nvmm_cuda_get_api ();
  const GstNvmmImage *image = view->batch->images;
  Attachment *self = view->route_data;
  CUarray whole;

  if (gst_nvmm.MapCudaBuffer (view->batch, 0) != 0 || !image->later_cuda_buffer)
    return GST_SURFACE_FAIL (
        error, RESOURCE, FAILED, "NvBufSurfaceMapCudaBuffer failed");
  if (is_linear (view))
    return place_planes (view, image->later_cuda_buffer->data, error);

  if (!check (api->MipmappedArrayGetLevel (
                  &whole, image->later_cuda_buffer->mipmap, 0),
          "find the array of a block-linear frame", error))
    return FALSE;

  self->arrays[0] = whole;
  for (guint i = 0; view->layout.n_planes > 1 && i < view->layout.n_planes;
       i++) {
    if (!check (api->ArrayGetPlane (&self->arrays[i], whole, i),
            "find a plane of a block-linear frame", error))
      return FALSE;
  }
  return allocate_rows (view, error);
}

static gboolean
egl_image_attach (GstNvmmView *view, GstSurfaceDevice *user, GError **error)
{
  return start (view, user, error) && register_egl_image (view, error);
}

static gboolean
cuda_buffer_attach (GstNvmmView *view, GstSurfaceDevice *user, GError **error)
{
  return start (view, user, error) && map_cuda_buffer (view, error);
}

/* The library allocates through CUDA's runtime, and so in a primary context. */
static gboolean
cuda_pointer_attach (GstNvmmView *view, GstSurfaceDevice *user, GError **error)
{
  return start (view, NULL, error) &&
      place_planes (view, view->batch->images->data, error);
}

const GstNvmmRoute gst_nvmm_egl_image_route = { "egl-image", egl_image_attach,
  detach, copy_arrays };
const GstNvmmRoute gst_nvmm_cuda_buffer_route = { "cuda-buffer",
  cuda_buffer_attach, detach, copy_arrays };
const GstNvmmRoute gst_nvmm_cuda_pointer_route = { "cuda-pointer",
  cuda_pointer_attach, detach };
