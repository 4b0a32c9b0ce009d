/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stand-in's storage in real CUDA memory. It copies in a stream of its own,
 * so it sees a frame whose kernels have not finished. */

#include "egl.h"
#include "private.h"

#include <ext/nvmm/gstnvmmcuda.h>

#define ENTER                                                                 \
  G_GNUC_UNUSED g_auto (GstSurfaceCudaScope) scope = gst_surface_cuda_enter ( \
      stand_in_setup.gpu)
#define CU(name, version)                                    \
  ((PFN_cu##name##_v##version) gst_surface_cuda_get_symbol ( \
      "cu" #name, version, NULL))
#define MUST(call) g_assert_cmpint (call, ==, CUDA_SUCCESS)

static GstNvmmCudaApi driver;

typedef struct
{
  Surface *surface;
  StandInEglImage *real;
  CUgraphicsResource resource; /* of the real image */
  gboolean registered;
} EglImage;

static gboolean
has_context (void)
{
  CUcontext context = NULL;

  return gst_surface_cu.CtxGetCurrent (&context) == CUDA_SUCCESS && context;
}

static CUresult
register_image (CUgraphicsResource *resource, EGLImageKHR handle, guint flags)
{
  EglImage *self = handle;

  RULE (has_context (), "an EGL image is registered without a CUDA context");
  RULE (!self->registered, "an EGL image is registered twice");
  if (g_strcmp0 (stand_in_setup.failing, "RegisterImage") == 0)
    return CUDA_ERROR_UNKNOWN;
  if (self->real)
    MUST (driver.GraphicsEGLRegisterImage (
        &self->resource, self->real->image, flags));

  self->registered = TRUE;
  *resource = (CUgraphicsResource) self;
  return CUDA_SUCCESS;
}

static CUresult
get_frame (
    CUeglFrame *frame, CUgraphicsResource resource, guint index, guint level)
{
  const EglImage *self = (EglImage *) resource;
  const Surface *surface = self->surface;
  gboolean linear = surface->image.layout == 0;

  if (self->real)
    return driver.GraphicsResourceGetMappedEglFrame (
        frame, self->resource, index, level);

  *frame = (CUeglFrame){ .width = surface->image.width,
    .height = surface->image.height,
    .pitch = linear ? surface->image.pitch : 0,
    .planeCount = surface->image.n_planes,
    .frameType = linear ? CU_EGL_FRAME_TYPE_PITCH : CU_EGL_FRAME_TYPE_ARRAY };
  for (guint i = 0; i < frame->planeCount; i++) {
    if (linear)
      frame->frame.pPitch[i] = surface->storage + surface->image.offsets[i];
    else
      frame->frame.pArray[i] = surface->arrays[i];
  }
  return CUDA_SUCCESS;
}

static CUresult
unregister_image (CUgraphicsResource resource)
{
  EglImage *self = (EglImage *) resource;

  RULE (has_context (), "an EGL image is unregistered without a CUDA context");
  if (self->real)
    MUST (driver.GraphicsUnregisterResource (self->resource));
  self->registered = FALSE;
  return CUDA_SUCCESS;
}

void
gpu_set_up (void)
{
  GstNvmmCudaApi *api = gst_nvmm_cuda_get_api ();

  if (!driver.ArrayGetPlane)
    driver = *api;
  api->GraphicsEGLRegisterImage = register_image;
  api->GraphicsResourceGetMappedEglFrame = get_frame;
  api->GraphicsUnregisterResource = unregister_image;
}

gpointer
gpu_make_egl_image (Surface *surface)
{
  const Image *image = &surface->image;
  EglImage *self = g_new0 (EglImage, 1);

  self->surface = surface;
  if (stand_in_setup.real_egl) {
    gsize row_bytes = (gsize) image->width * image->pixel_bytes[0];
    g_autofree guint8 *pixels = g_malloc (row_bytes * image->height);

    RULE (image->n_planes == 1 && image->layout == 1,
        "a texture is one block-linear plane");
    gpu_copy (surface, 0, pixels, row_bytes, row_bytes, image->height, FALSE);
    self->real = stand_in_egl_image_new (stand_in_setup.gpu->index,
        image->width, image->height, image->pixel_bytes[0], pixels);
    RULE (self->real, "EGL made no image: error 0x%x", stand_in_egl_error ());
  }
  return self;
}

void
gpu_free_egl_image (gpointer image)
{
  g_autofree EglImage *self = image;

  RULE (!self->registered, "an EGL image is destroyed while CUDA has it");
  if (self->real)
    stand_in_egl_image_free (self->real);
}

static CUDA_ARRAY3D_DESCRIPTOR
describe_plane (const Image *image, guint plane)
{
  return (CUDA_ARRAY3D_DESCRIPTOR){ .Width = image->widths[plane],
    .Height = image->heights[plane],
    .Format = CU_AD_FORMAT_UNSIGNED_INT8,
    .NumChannels = image->pixel_bytes[plane] };
}

static CUresult
make_mipmap (Surface *self)
{
  CUDA_ARRAY3D_DESCRIPTOR shape = describe_plane (&self->image, 0);
  CUmipmappedArray mipmap;
  CUarray whole, plane;
  CUresult result;

  if (self->image.n_planes > 1) {
    shape.Format = CU_AD_FORMAT_NV12;
    shape.NumChannels = 3;
  }
  result = CU (MipmappedArrayCreate, 5000) (&mipmap, &shape, 1);
  if (result != CUDA_SUCCESS)
    return result;

  self->mipmap = mipmap;
  MUST (CU (MipmappedArrayGetLevel, 5000) (&whole, mipmap, 0));
  plane = whole;
  for (guint i = 0; result == CUDA_SUCCESS && i < self->image.n_planes; i++) {
    if (self->image.n_planes > 1)
      result = CU (ArrayGetPlane, 11020) (&plane, whole, i);
    self->arrays[i] = plane;
  }
  return result;
}

void
gpu_allocate (Surface *self)
{
  ENTER;
  CUdeviceptr storage;

  MUST (gst_surface_cu.MemAlloc (&storage, self->image.size));
  MUST (CU (MemsetD8Async, 3020) (
      storage, 0xdd, self->image.size, CU_STREAM_PER_THREAD));
  MUST (gst_surface_cu.StreamSynchronize (CU_STREAM_PER_THREAD));
  self->storage = GSIZE_TO_POINTER (storage);

  if (self->image.layout == 0)
    return;
  if (stand_in_setup.board == STAND_IN_THOR) {
    MUST (make_mipmap (self));
    return;
  }
  for (guint i = 0; i < self->image.n_planes; i++) {
    CUDA_ARRAY3D_DESCRIPTOR shape = describe_plane (&self->image, i);

    MUST (CU (Array3DCreate, 3020) ((CUarray *) &self->arrays[i], &shape));
  }
}

void
gpu_free (Surface *self)
{
  ENTER;

  if (self->mipmap)
    MUST (CU (MipmappedArrayDestroy, 5000) (self->mipmap));
  for (guint i = 0; !self->mipmap && i < 4 && self->arrays[i]; i++)
    MUST (CU (ArrayDestroy, 2000) (self->arrays[i]));
  if (self->storage)
    MUST (gst_surface_cu.MemFree ((guintptr) self->storage));
}

void
gpu_copy (Surface *self, guint plane, guint8 *host, gsize pitch,
    gsize row_bytes, guint rows, gboolean to_gpu)
{
  ENTER;
  CUmemorytype type = self->arrays[plane] ? CU_MEMORYTYPE_ARRAY :
                                            CU_MEMORYTYPE_DEVICE;
  CUdeviceptr pointer = (guintptr) self->storage + self->image.offsets[plane];
  CUDA_MEMCPY2D copy = { .WidthInBytes = row_bytes, .Height = rows };

  if (to_gpu) {
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = host;
    copy.srcPitch = pitch;
    copy.dstMemoryType = type;
    copy.dstArray = self->arrays[plane];
    copy.dstDevice = pointer;
    copy.dstPitch = self->image.pitches[plane];
  } else {
    copy.srcMemoryType = type;
    copy.srcArray = self->arrays[plane];
    copy.srcDevice = pointer;
    copy.srcPitch = self->image.pitches[plane];
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = host;
    copy.dstPitch = pitch;
  }
  MUST (gst_surface_cu.Memcpy2DAsync (&copy, CU_STREAM_PER_THREAD));
  MUST (gst_surface_cu.StreamSynchronize (CU_STREAM_PER_THREAD));
}

const gchar *
stand_in_probe_planar_arrays (void)
{
  Surface surface = {
    .image = { .n_planes = 2, .widths = { 64 }, .heights = { 32 } }
  };
  CUresult result;

  stand_in_setup.gpu = gst_surface_device_open (
      GST_SURFACE_BACKEND_CUDA, -1, NULL);
  {
    ENTER;

    result = make_mipmap (&surface);
  }
  gpu_free (&surface);
  gst_clear_object (&stand_in_setup.gpu);
  return result == CUDA_SUCCESS ? NULL :
                                  "nv12-arrays are missing from this GPU";
}

const gchar *
stand_in_probe_egl (void)
{
  static const guint8 pixels[16];
  StandInEglImage *image = stand_in_egl_image_new (0, 4, 4, 1, pixels);

  if (!image)
    return "nvidia-egl is missing, or makes no image of a texture";
  stand_in_egl_image_free (image);
  return NULL;
}
