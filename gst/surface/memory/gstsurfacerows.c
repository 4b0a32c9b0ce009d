/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacerows.h"

#include <gst/surface/device/gstsurfaceworkers.h>
#include <kernels/runtime/stream.h>

/* A plane this big, on its way to a device, would only crowd the caches. */
#define BYPASS_CACHE_BYTES ((gsize) 4 << 20)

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

/* The bytes are visible to a device on return. */
static void
copy_past_caches (guint8 *dst, const guint8 *src, gsize size)
{
  gsize done = MIN (size, -(guintptr) dst % SURFACE_CACHE_LINE);

  memcpy (dst, src, done);
  for (; done + SURFACE_CACHE_LINE <= size; done += SURFACE_CACHE_LINE) {
    surface_prefetch (src + done, 4096);
    surface_stream_line (dst + done, src + done);
  }
  surface_stream_fence ();
  memcpy (dst + done, src + done, size - done);
}

static void
copy_rows (const SurfaceSlice *slice, gsize row_bytes, gboolean bypass_cache)
{
  const SurfacePlane *dst = &slice->planes[0], *src = &slice->planes[1];
  gboolean tight = dst->pitch == (gint) row_bytes && src->pitch == dst->pitch;
  gint step = tight ? slice->end - slice->first : 1;

  for (gint y = slice->first; y < slice->end; y += step) {
    if (bypass_cache)
      copy_past_caches (surface_plane_row (dst, y), surface_plane_row (src, y),
          row_bytes * step);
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

  gst_surface_cpu_run (copy_slice,
      (SurfaceSlice){ planes, &row_bytes, .end = rows },
      gst_surface_cpu_choose_threads (2 * row_bytes * rows));
}

/* Only the calling thread talks to the driver, between its own slices: workers
 * would sleep on the driver's lock. */
typedef struct
{
  GstSurfaceDevice *device;
  gpointer queue;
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
      ->copy (upload->device, upload->queue, GST_SURFACE_TO_DEVICE, &dst,
          &pinned, upload->row_bytes, upload->next_row - first, &upload->error);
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
gst_surface_host_copy_and_upload (GstSurfaceDevice *device, gpointer queue,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *pinned,
    const SurfacePlane *src, gsize row_bytes, guint rows, GError **error)
{
  const SurfacePlane planes[] = {
    { (guint8 *) pinned->base + pinned->offset, (gint) pinned->pitch }, *src
  };
  g_autofree gint *ends = g_new0 (gint, rows + 1);
  Upload upload = { device, queue, *dst, *pinned, row_bytes,
    row_bytes * rows >= BYPASS_CACHE_BYTES, ends, g_thread_self () };

  gst_surface_cpu_run (upload_slice,
      (SurfaceSlice){ planes, &upload, .end = rows },
      gst_surface_cpu_choose_threads (2 * row_bytes * rows));
  upload_copied_rows (&upload);

  if (upload.error)
    g_propagate_error (error, upload.error);
  return upload.error == NULL;
}
