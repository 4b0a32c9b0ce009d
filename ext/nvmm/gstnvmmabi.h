/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What we use of libnvbufsurface's binary interface. One library name has two:
 * that of JetPack 6, and the later one of JetPack 7, whose structs are longer.
 * The fields below lie in the same place in both, unless they are marked. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GST_NVMM_MAX_PLANES 4

/* The sizes of a batch and of one of its images. */
#define GST_NVMM_BATCH_SIZE(later) ((later) ? 72u : 64u)
#define GST_NVMM_IMAGE_SIZE(later) ((later) ? 416u : 384u)

/* clang-format off */
#define GST_NVMM_CONSTANTS(F) \
  F (MAP_READ, 0) F (MAP_READ_WRITE, 2) \
  F (LAYOUT_PITCH, 0) F (LAYOUT_BLOCK_LINEAR, 1) \
  F (MEM_DEFAULT, 0) F (MEM_CUDA_PINNED, 1) F (MEM_CUDA_DEVICE, 2) \
  F (MEM_CUDA_UNIFIED, 3) F (MEM_SURFACE_ARRAY, 4) F (MEM_HANDLE, 5) \
  F (MEM_SYSTEM, 6)
#define GST_NVMM_LATER_CONSTANTS(F) \
  F (MEM_CUDA_ARRAY, 7) F (DRIVER_TYPE_NVGPU, 1) F (DRIVER_TYPE_RM, 2)

/* Without a suffix it is BT.601; ER is full range. */
#define GST_NVMM_COLORS(F) \
  F (GRAY8, 1) F (RGBA, 19) \
  F (YUV420, 2) F (YUV420_ER, 4) F (YUV420_709, 31) F (YUV420_709_ER, 32) \
  F (YUV420_2020, 35) \
  F (NV12, 6) F (NV12_ER, 7) F (NV12_709, 33) F (NV12_709_ER, 34) \
  F (NV12_2020, 36) \
  F (NV12_10LE, 29) F (NV12_10LE_ER, 37) F (NV12_10LE_709, 38) \
  F (NV12_10LE_709_ER, 39) F (NV12_10LE_2020, 40) \
  F (NV24, 52) F (NV24_ER, 55) F (NV24_709, 57) F (NV24_709_ER, 59) \
  F (YUV444, 18) F (YUV444_ER, 71) F (YUV444_709, 72) F (YUV444_709_ER, 73) \
  F (YUV444_2020, 74)
#define GST_NVMM_LATER_COLORS(F) \
  F (GRAY8_ER, 88) F (GRAY16_LE, 92) F (NV24_2020, 104)

#define GST_NVMM_ENUMERATOR(name, value) GST_NVMM_##name = (value),
enum
{
  GST_NVMM_CONSTANTS (GST_NVMM_ENUMERATOR)
  GST_NVMM_LATER_CONSTANTS (GST_NVMM_ENUMERATOR)
  GST_NVMM_COLORS (GST_NVMM_ENUMERATOR)
  GST_NVMM_LATER_COLORS (GST_NVMM_ENUMERATOR)
};
/* clang-format on */

typedef struct
{
  uint32_t gpu, width, height, size;
  bool contiguous;
  uint32_t color, layout, memory_type;
  void *rest[4];
} GstNvmmRequest;

typedef struct
{
  void *base, *data, *external, *mipmap;
} GstNvmmCudaBuffer;

typedef struct
{
  uint32_t width, height, pitch, color, layout;
  uint64_t descriptor; /* a dma-buf, in a surface array */
  uint32_t size;
  void *data; /* means nothing in a surface array */

  uint32_t n_planes;
  uint32_t widths[GST_NVMM_MAX_PLANES], heights[GST_NVMM_MAX_PLANES];
  uint32_t pitches[GST_NVMM_MAX_PLANES], offsets[GST_NVMM_MAX_PLANES];
  uint32_t sizes[GST_NVMM_MAX_PLANES], pixel_bytes[GST_NVMM_MAX_PLANES];
  void *unused[16];

  void *mapped[GST_NVMM_MAX_PLANES];
  void *egl_image;
  void *later_nvmm_buffer;
  GstNvmmCudaBuffer *later_cuda_buffer;
  void *rest[10];
} GstNvmmImage;

/* An NvBufSurface. Only its first image can be found without knowing the ABI.
 */
typedef struct
{
  uint32_t gpu, n_images, n_filled;
  bool contiguous;
  uint32_t memory_type;
  GstNvmmImage *images;
  void *rest[5];
} GstNvmmBatch;

/* Later ABI only. */
typedef struct
{
  uint32_t driver;
  bool has_vic; /* the video converter, which only a Jetson has */
  uint8_t rest[67];
} GstNvmmDeviceInfo;
