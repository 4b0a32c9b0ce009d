/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Host memory: allocating, filling and copying it. */

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/device/gstsurfaceprivate.h>

#include <kernels/common/stream.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE_ALIGN 4096
#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* A plane this big, on its way to a device, would only crowd the caches. */
#define BYPASS_CACHE_BYTES ((gsize) 4 << 20)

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
copy_rows (const SurfaceSlice *slice, gsize row_bytes, gboolean bypass_cache)
{
  const SurfacePlane *dst = &slice->planes[0], *src = &slice->planes[1];
  gboolean tight = dst->pitch == (ptrdiff_t) row_bytes &&
      src->pitch == dst->pitch;
  gint step = tight ? slice->end - slice->first : 1;

  for (gint y = slice->first; y < slice->end; y += step) {
    if (bypass_cache)
      surface_stream_copy (surface_plane_row (dst, y),
          surface_plane_row (src, y), row_bytes * step);
    else
      memcpy (surface_plane_row (dst, y), surface_plane_row (src, y),
          row_bytes * step);
  }
}

static void
copy_slice (const SurfaceSlice *slice)
{
  copy_rows (slice, *(const gsize *) slice->params, FALSE);
}

void
gst_surface_host_copy (const SurfacePlane *dst, const SurfacePlane *src,
    gsize row_bytes, guint rows)
{
  const SurfacePlane planes[] = { *dst, *src };

  gst_surface_cpu_run (copy_slice, planes, &row_bytes, rows,
      gst_surface_cpu_choose_threads (2 * row_bytes * rows));
}

/* Only the calling thread talks to the driver, between its own slices: workers
 * would sleep on the driver's lock. */
typedef struct
{
  GstSurfaceDevice *device;
  GstSurfaceAddress dst, pinned;
  gsize row_bytes;
  gboolean bypass_cache;
  gint *ends; /* atomic: at a slice's first row, its end once it is copied */
  GThread *caller;
  gint next_row; /* to upload */
  GError *error;
} Upload;

static void
upload_copied_rows (Upload *upload)
{
  GstSurfaceAddress dst = upload->dst, pinned = upload->pinned;
  gint first = upload->next_row, end;

  while ((end = g_atomic_int_get (&upload->ends[upload->next_row])))
    upload->next_row = end;
  if (upload->next_row == first || upload->error)
    return;

  dst.offset += first * dst.pitch;
  pinned.offset += first * pinned.pitch;
  GST_SURFACE_DEVICE_GET_CLASS (upload->device)
      ->copy (upload->device, GST_SURFACE_QUEUE_UPLOAD, &dst, &pinned,
          upload->row_bytes, upload->next_row - first, &upload->error);
}

static void
upload_slice (const SurfaceSlice *slice)
{
  Upload *upload = (Upload *) slice->params;

  copy_rows (slice, upload->row_bytes, upload->bypass_cache);
  g_atomic_int_set (&upload->ends[slice->first], slice->end);
  if (g_thread_self () == upload->caller)
    upload_copied_rows (upload);
}

gboolean
gst_surface_host_copy_and_upload (GstSurfaceDevice *device,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *pinned,
    const SurfacePlane *src, gsize row_bytes, guint rows, GError **error)
{
  const SurfacePlane planes[] = { { (guint8 *) pinned->base + pinned->offset,
                                      (ptrdiff_t) pinned->pitch },
    *src };
  g_autofree gint *ends = g_new0 (gint, rows + 1);
  Upload upload = { device, *dst, *pinned, row_bytes,
    row_bytes * rows >= BYPASS_CACHE_BYTES, ends, g_thread_self () };

  gst_surface_cpu_run (upload_slice, planes, &upload, rows,
      gst_surface_cpu_choose_threads (2 * row_bytes * rows));
  upload_copied_rows (&upload);

  if (upload.error)
    g_propagate_error (error, upload.error);
  return upload.error == NULL;
}
