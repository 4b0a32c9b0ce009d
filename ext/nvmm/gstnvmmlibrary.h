/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NVIDIA's libnvbufsurface, loaded at run time: making its surfaces, and
 * checking those of others. */

#pragma once

#include "gstnvmmabi.h"

#include <gst/surface/memory/gstsurfacelayout.h>

G_BEGIN_DECLS

#define GST_NVMM_LIBRARY "libnvbufsurface.so.1.0.0"

/* Each returns 0 for success. A plane of -1 is all of them. */
typedef struct
{
  int (*Create) (GstNvmmBatch **batch, uint32_t n, GstNvmmRequest *request);
  int (*Destroy) (GstNvmmBatch *batch);
  int (*Map) (GstNvmmBatch *batch, int image, int plane, uint32_t access);
  int (*UnMap) (GstNvmmBatch *batch, int image, int plane);
  int (*SyncForCpu) (GstNvmmBatch *batch, int image, int plane);
  int (*SyncForDevice) (GstNvmmBatch *batch, int image, int plane);
  int (*MapEglImage) (GstNvmmBatch *batch, int image);
  int (*UnMapEglImage) (GstNvmmBatch *batch, int image);

  gboolean later; /* the ABI; only then are the rest there */
  int (*GetDeviceInfo) (GstNvmmDeviceInfo *info);
  int (*MapCudaBuffer) (GstNvmmBatch *batch, int image);
  int (*UnMapCudaBuffer) (GstNvmmBatch *batch, int image);
} GstNvmmLibrary;

/* Valid once gst_nvmm_load() has succeeded. */
extern GstNvmmLibrary gst_nvmm;

gboolean gst_nvmm_load (void);

/* Zeroed where the library does not say. */
GstNvmmDeviceInfo gst_nvmm_get_device_info (void);

/* One pitch-linear image, of the memory type that this machine's encoder takes.
 */
GstNvmmBatch *gst_nvmm_create (
    const GstVideoInfo *info, guint gpu, GError **error);

/* Whether the @size bytes at @data are a batch of one image. */
gboolean gst_nvmm_check_batch (gconstpointer data, gsize size, GError **error);

/* Fails unless the image holds a frame of @info. @layout gets its pitches, with
 * one plane straight after the other. */
gboolean gst_nvmm_measure (const GstNvmmBatch *batch, const GstVideoInfo *info,
    GstSurfaceLayout *layout, GError **error);

/* Never GST_NVMM_MEM_DEFAULT. */
guint gst_nvmm_get_memory_type (const GstNvmmBatch *batch);

G_END_DECLS
