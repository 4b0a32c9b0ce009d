/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Host memory: allocating, filling and copying it. */

#include "gstsurfaceerror.h"
#include "gstsurfaceprivate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_ALIGN 4096
#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

gboolean
gst_surface_host_block_alloc (GstSurfaceHostBlock *block,
    GstSurfaceDevice *device, gsize size, GError **error)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  gboolean huge = size >= 2 * HUGE_PAGE_SIZE;
  gpointer data;

  block->is_pinned = klass->alloc_pinned &&
      klass->alloc_pinned (device, size, &block->pinned);
  if (block->is_pinned) {
    data = block->pinned.data;
  } else if (posix_memalign (&data, huge ? HUGE_PAGE_SIZE : PAGE_ALIGN, size) !=
      0) {
    return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
        "Out of host memory: could not allocate %zu bytes", size);
  } else if (huge) {
    madvise (data, size, MADV_HUGEPAGE);
  }

  block->data = memset (data, 0, size);
  block->size = size;
  GST_SURFACE_COUNT (allocations, 1);
  GST_SURFACE_COUNT (live_bytes, size);
  return TRUE;
}

void
gst_surface_host_block_free (
    GstSurfaceHostBlock *block, GstSurfaceDevice *device)
{
  if (!block->data)
    return;

  if (block->is_pinned)
    GST_SURFACE_DEVICE_GET_CLASS (device)->free_pinned (device, &block->pinned);
  else
    free (block->data);
  block->data = NULL;
  GST_SURFACE_COUNT (live_bytes, -block->size);
}

void
gst_surface_host_fill (
    guint8 *data, gsize pitch, gsize row_bytes, guint rows, guint16 pattern)
{
  for (gsize x = 0; x < row_bytes; x++)
    data[x] = x & 1 ? pattern >> 8 : pattern & 0xff;
  for (guint y = 1; y < rows; y++)
    memcpy (data + y * pitch, data, row_bytes);
}

void
gst_surface_host_clear_padding (guint8 *data, const GstSurfaceLayout *layout)
{
  gsize position = 0;

  for (guint i = 0; i < layout->n_planes; i++) {
    const GstSurfacePlaneLayout *plane = &layout->planes[i];

    for (guint y = 0; y < plane->rows; y++) {
      gsize row = plane->offset + y * plane->pitch;

      /* Planes out of order leave it unknown what lies between rows. */
      if (row < position)
        return;
      memset (data + position, 0, row - position);
      position = row + plane->row_bytes;
    }
  }
  memset (data + position, 0, layout->size - position);
}

static void
copy_slice (const SurfaceSlice *slice)
{
  const SurfacePlane *dst = &slice->planes[0], *src = &slice->planes[1];
  gsize row_bytes = *(const gsize *) slice->params;

  if (dst->pitch == (ptrdiff_t) row_bytes && src->pitch == dst->pitch) {
    memcpy (surface_plane_row (dst, slice->first),
        surface_plane_row (src, slice->first),
        row_bytes * (slice->end - slice->first));
    return;
  }
  for (int y = slice->first; y < slice->end; y++)
    memcpy (surface_plane_row (dst, y), surface_plane_row (src, y), row_bytes);
}

void
gst_surface_host_copy (const SurfacePlane *dst, const SurfacePlane *src,
    gsize row_bytes, guint rows)
{
  const SurfacePlane planes[] = { *dst, *src };

  gst_surface_cpu_run (copy_slice, planes, &row_bytes, rows,
      gst_surface_cpu_choose_threads (2 * row_bytes * rows));
}
