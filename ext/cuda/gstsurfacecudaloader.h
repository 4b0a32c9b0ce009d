/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CUDA driver, loaded at run time so that one binary works without it. */

#pragma once

#include <gst/gst.h>

#include <cuda.h>
#include <cudaTypedefs.h>

G_BEGIN_DECLS

/* Newer toolkits give some of these names other signatures, so each is resolved
 * at the version of its typedef. */
/* clang-format off */
#define GST_SURFACE_CUDA_FUNCTIONS(F) \
  F (Init, 2000) \
  F (GetErrorName, 6000) \
  F (GetErrorString, 6000) \
  F (DeviceGet, 2000) \
  F (DeviceGetCount, 2000) \
  F (DeviceGetName, 2000) \
  F (DeviceGetAttribute, 2000) \
  F (DevicePrimaryCtxRetain, 7000) \
  F (DevicePrimaryCtxRelease, 11000) \
  F (CtxGetCurrent, 4000) \
  F (CtxGetDevice, 2000) \
  F (CtxPushCurrent, 4000) \
  F (CtxPopCurrent, 4000) \
  F (MemAlloc, 3020) \
  F (MemFree, 3020) \
  F (MemGetInfo, 3020) \
  F (MemGetAddressRange, 3020) \
  F (MemHostAlloc, 2020) \
  F (MemHostGetDevicePointer, 3020) \
  F (MemFreeHost, 2000) \
  F (Memcpy2DAsync, 3020) \
  F (MemcpyHtoDAsync, 3020) \
  F (MemcpyDtoHAsync, 3020) \
  F (MemcpyDtoDAsync, 3020) \
  F (MemsetD8Async, 3020) \
  F (MemsetD2D8Async, 3020) \
  F (StreamCreate, 2000) \
  F (StreamCreateWithPriority, 5050) \
  F (StreamDestroy, 4000) \
  F (StreamSynchronize, 2000) \
  F (StreamWaitEvent, 3020) \
  F (EventCreate, 2000) \
  F (EventDestroy, 4000) \
  F (EventRecord, 2000) \
  F (EventQuery, 2000) \
  F (EventSynchronize, 2000) \
  F (ModuleLoadData, 2000) \
  F (ModuleUnload, 2000) \
  F (ModuleGetFunction, 2000) \
  F (FuncGetAttribute, 2020) \
  F (FuncSetAttribute, 9000) \
  F (LaunchKernel, 4000)
/* clang-format on */

#define GST_SURFACE_CUDA_MEMBER(name, version) PFN_cu##name##_v##version name;

typedef struct
{
  GST_SURFACE_CUDA_FUNCTIONS (GST_SURFACE_CUDA_MEMBER)
#if CUDA_VERSION >= 12000
  PFN_cuLaunchKernelEx_v11060 LaunchKernelEx; /* NULL in an older driver */
#endif
} GstSurfaceCudaApi;

/* Valid once gst_surface_cuda_load() has succeeded. */
extern GstSurfaceCudaApi gst_surface_cu;

gboolean gst_surface_cuda_load (GError **error);

/* Another driver function, such as ("cuEGLStreamConsumerConnect", 7000). */
gpointer gst_surface_cuda_get_symbol (
    const gchar *name, gint version, GError **error);

/* Turns a failure into an error that reads "CUDA could not @action: ...". */
gboolean gst_surface_cuda_check (
    CUresult result, const gchar *action, GError **error);

G_END_DECLS
