/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Host memory for a device's transfers. */

#pragma once

#include "gstsurfacebackend.h"

G_BEGIN_DECLS

typedef struct
{
  guint8 *data;
  gsize size;
  gboolean is_pinned;
  GstSurfacePinned pinned;
} GstSurfaceHostBlock;

/* Zeroed memory, pinned if @device can. */
gboolean gst_surface_host_block_alloc (GstSurfaceHostBlock *block,
    GstSurfaceDevice *device, gsize size, GError **error);
void gst_surface_host_block_free (
    GstSurfaceHostBlock *block, GstSurfaceDevice *device);

/* Surfaces around other people's device memory last for one frame, and pinning
 * takes milliseconds, so their device keeps a few of their host blocks. */
gboolean gst_surface_host_block_take_spare (
    GstSurfaceHostBlock *block, GstSurfaceDevice *device, gsize size);
void gst_surface_host_block_keep_spare (
    const GstSurfaceHostBlock *block, GstSurfaceDevice *device);
void gst_surface_host_block_free_spares (GstSurfaceDevice *device);

G_END_DECLS
