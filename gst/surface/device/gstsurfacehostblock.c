/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacehostblock.h"
#include "gstsurfacedebug.h"
#include "gstsurfaceerror.h"

#include <stdlib.h>
#include <sys/mman.h>

#define PAGE_ALIGN 4096
#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Enough for a decoder's frames in a queue or two. */
#define MAX_SPARE_BLOCKS 8

gboolean
gst_surface_host_block_alloc (GstSurfaceHostBlock *block,
    GstSurfaceDevice *device, gsize size, GError **error)
{
  GstSurfaceDeviceClass *klass = GST_SURFACE_DEVICE_GET_CLASS (device);
  gboolean huge = size >= 2 * HUGE_PAGE_SIZE;
  gpointer data;

  *block = (GstSurfaceHostBlock){ NULL };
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
  if (block->is_pinned)
    GST_SURFACE_DEVICE_GET_CLASS (device)->free_pinned (device, &block->pinned);
  else
    free (block->data);
  block->data = NULL;
  GST_SURFACE_COUNT (live_bytes, -block->size);
}

gboolean
gst_surface_host_block_take_spare (
    GstSurfaceHostBlock *block, GstSurfaceDevice *device, gsize size)
{
  g_autofree GstSurfaceHostBlock *found = NULL;

  GST_OBJECT_LOCK (device);
  for (GList *l = device->spare_blocks.head; l && !found; l = l->next)
    found = ((GstSurfaceHostBlock *) l->data)->size == size ? l->data : NULL;
  g_queue_remove (&device->spare_blocks, found);
  GST_OBJECT_UNLOCK (device);

  if (found)
    *block = *found;
  return found != NULL;
}

void
gst_surface_host_block_keep_spare (
    const GstSurfaceHostBlock *block, GstSurfaceDevice *device)
{
  g_autofree GstSurfaceHostBlock *oldest = NULL;

  GST_OBJECT_LOCK (device);
  g_queue_push_tail (&device->spare_blocks, g_memdup2 (block, sizeof *block));
  if (device->spare_blocks.length > MAX_SPARE_BLOCKS)
    oldest = g_queue_pop_head (&device->spare_blocks);
  GST_OBJECT_UNLOCK (device);

  if (oldest)
    gst_surface_host_block_free (oldest, device);
}

void
gst_surface_host_block_free_spares (GstSurfaceDevice *device)
{
  while (device->spare_blocks.head) {
    g_autofree GstSurfaceHostBlock *block = g_queue_pop_head (
        &device->spare_blocks);

    gst_surface_host_block_free (block, device);
  }
}
