/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The routes by which CUDA reaches an NvBufSurface. */

#pragma once

#include "gstnvmmview.h"

#include <ext/cuda/gstsurfacecudadevice.h>

#define EGL_NO_X11
#include <cudaEGL.h>
#include <cudaEGLTypedefs.h>

G_BEGIN_DECLS

/* clang-format off */
#define GST_NVMM_CUDA_FUNCTIONS(F) \
  F (GraphicsEGLRegisterImage, 7000) \
  F (GraphicsResourceGetMappedEglFrame, 7000) \
  F (GraphicsUnregisterResource, 3000) \
  F (MipmappedArrayGetLevel, 5000) \
  F (ArrayGetPlane, 11020)
/* clang-format on */

typedef struct
{
  GST_NVMM_CUDA_FUNCTIONS (GST_SURFACE_CUDA_MEMBER)
} GstNvmmCudaApi;

/* After gst_surface_cuda_load(). What the driver lacks is NULL. */
GstNvmmCudaApi *gst_nvmm_cuda_get_api (void);

G_END_DECLS
