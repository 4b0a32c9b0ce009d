/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include "standin.h"

/* Declared apart from the product's structs, so that a slip in those shows. */
typedef struct
{
  guint32 gpu, width, height, size;
  guint8 contiguous;
  guint32 color, layout, type;
#if LATER_ABI
  gpointer reserved[4];
#endif
} Request;

typedef struct
{
  guint32 width, height, pitch, color, layout;
  guint64 fd;
  guint32 size;
  gpointer data;
  guint32 n_planes, widths[4], heights[4], pitches[4], offsets[4], sizes[4];
  guint32 pixel_bytes[4];
  gpointer reserved[16], mapped[4], egl_image;
#if LATER_ABI
  gpointer nvmm_buffer, cuda_buffer, more[10];
#else
  gpointer more[8];
#endif
} Image;

typedef struct
{
  guint32 gpu, n_images, n_filled;
  guint8 contiguous;
  guint32 type;
  Image *images;
  gpointer reserved[4 + LATER_ABI];
} Batch;

G_STATIC_ASSERT (sizeof (Batch) == (LATER_ABI ? 72 : 64));
G_STATIC_ASSERT (sizeof (Image) == (LATER_ABI ? 416 : 384));

typedef struct
{
  Batch batch;
  Image image;
  gint users; /* mappings and registrations */

  guint8 *storage; /* on the host, or on the GPU */
  gpointer arrays[4], mipmap; /* a block-linear surface's on the GPU */
} Surface;

#define RULE(holds, ...)                                  \
  G_STMT_START                                            \
  {                                                       \
    if (!(holds))                                         \
      g_error ("libnvbufsurface stand-in: " __VA_ARGS__); \
  }                                                       \
  G_STMT_END

extern StandInSetup stand_in_setup;

void stand_in_add_user (Surface *surface, gint change);

/* The part that needs a GPU. */
void gpu_set_up (void);
void gpu_allocate (Surface *surface);
void gpu_free (Surface *surface);
void gpu_copy (Surface *surface, guint plane, guint8 *host, gsize pitch,
    gsize row_bytes, guint rows, gboolean to_gpu);
gpointer gpu_make_egl_image (Surface *surface);
void gpu_free_egl_image (gpointer image);

int NvBufSurfaceCreate (Batch **batch, guint32 n, Request *request);
int NvBufSurfaceDestroy (Batch *batch);
int NvBufSurfaceMap (Batch *batch, int index, int plane, guint32 access);
int NvBufSurfaceUnMap (Batch *batch, int index, int plane);
int NvBufSurfaceSyncForCpu (Batch *batch, int index, int plane);
int NvBufSurfaceSyncForDevice (Batch *batch, int index, int plane);
int NvBufSurfaceMapEglImage (Batch *batch, int index);
int NvBufSurfaceUnMapEglImage (Batch *batch, int index);
int NvBufSurfaceMapCudaBuffer (Batch *batch, int index);
int NvBufSurfaceUnMapCudaBuffer (Batch *batch, int index);
int NvBufSurfaceGetDeviceInfo (guint8 *info);
