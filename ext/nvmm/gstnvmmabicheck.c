/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Built only where NVIDIA's header is installed, to compare our declarations
 * with it. */

#include "gstnvmmabi.h"

#include <nvbufsurface.h>
#include <stddef.h>

#define SAME(ours, field, theirs, their_field)                               \
  _Static_assert(offsetof (ours, field) == offsetof (theirs, their_field) && \
          sizeof ((ours *) 0)->field == sizeof ((theirs *) 0)->their_field,  \
      #theirs "." #their_field)
#define REQUEST(field, theirs) \
  SAME (GstNvmmRequest, field, NvBufSurfaceCreateParams, theirs)
#define BATCH(field, theirs) SAME (GstNvmmBatch, field, NvBufSurface, theirs)
#define IMAGE(field, theirs) \
  SAME (GstNvmmImage, field, NvBufSurfaceParams, theirs)
#define CONSTANT(name, value) _Static_assert(NVBUF_##name == (value), #name);
#define COLOR(name, value) CONSTANT (COLOR_FORMAT_##name, value)
#define FUNCTION(name, ...) \
  _Static_assert(_Generic(NvBufSurface##name, int (*) (__VA_ARGS__) : 1), #name)

_Static_assert(sizeof (NvBufSurface) == GST_NVMM_BATCH_SIZE (LATER_ABI) &&
        sizeof (NvBufSurfaceParams) == GST_NVMM_IMAGE_SIZE (LATER_ABI) &&
        sizeof (NvBufSurface) <= sizeof (GstNvmmBatch) &&
        sizeof (NvBufSurfaceParams) <= sizeof (GstNvmmImage) &&
        sizeof (NvBufSurfaceCreateParams) <= sizeof (GstNvmmRequest),
    "the sizes of the structs");

GST_NVMM_CONSTANTS (CONSTANT)
GST_NVMM_COLORS (COLOR)

REQUEST (gpu, gpuId);
REQUEST (width, width);
REQUEST (height, height);
REQUEST (color, colorFormat);
REQUEST (layout, layout);
REQUEST (memory_type, memType);

BATCH (gpu, gpuId);
BATCH (n_images, batchSize);
BATCH (n_filled, numFilled);
BATCH (memory_type, memType);
BATCH (images, surfaceList);

IMAGE (width, width);
IMAGE (height, height);
IMAGE (color, colorFormat);
IMAGE (layout, layout);
IMAGE (descriptor, bufferDesc);
IMAGE (size, dataSize);
IMAGE (data, dataPtr);
IMAGE (n_planes, planeParams.num_planes);
IMAGE (widths, planeParams.width);
IMAGE (heights, planeParams.height);
IMAGE (pitches, planeParams.pitch);
IMAGE (offsets, planeParams.offset);
IMAGE (pixel_bytes, planeParams.bytesPerPix);
IMAGE (mapped, mappedAddr.addr);
IMAGE (egl_image, mappedAddr.eglImage);

FUNCTION (Create, NvBufSurface **, uint32_t, NvBufSurfaceCreateParams *);
FUNCTION (Destroy, NvBufSurface *);
FUNCTION (Map, NvBufSurface *, int, int, NvBufSurfaceMemMapFlags);
FUNCTION (UnMap, NvBufSurface *, int, int);
FUNCTION (SyncForCpu, NvBufSurface *, int, int);
FUNCTION (SyncForDevice, NvBufSurface *, int, int);
FUNCTION (MapEglImage, NvBufSurface *, int);
FUNCTION (UnMapEglImage, NvBufSurface *, int);

#if LATER_ABI
_Static_assert(sizeof (NvBufSurfaceDeviceInfo) <= sizeof (GstNvmmDeviceInfo),
    "the size of the device's description");

GST_NVMM_LATER_CONSTANTS (CONSTANT)
GST_NVMM_LATER_COLORS (COLOR)

IMAGE (later_cuda_buffer, mappedAddr.cudaPtr);
SAME (GstNvmmCudaBuffer, data, NvBufSurfaceCudaBuffer, dataPtr);
SAME (GstNvmmCudaBuffer, mipmap, NvBufSurfaceCudaBuffer, mipmap);
SAME (GstNvmmDeviceInfo, driver, NvBufSurfaceDeviceInfo, driverType);
SAME (GstNvmmDeviceInfo, has_vic, NvBufSurfaceDeviceInfo, isVicPresent);

FUNCTION (GetDeviceInfo, NvBufSurfaceDeviceInfo *);
FUNCTION (MapCudaBuffer, NvBufSurface *, int);
FUNCTION (UnMapCudaBuffer, NvBufSurface *, int);
#endif
