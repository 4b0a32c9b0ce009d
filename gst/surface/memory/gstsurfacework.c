/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacework.h"
#include "gstsurfacerows.h"

#include <gst/surface/device/gstsurfaceworkers.h>

static gboolean
is_whole (const GstSurfacePlane *plane)
{
  const GstSurfacePlaneLayout *whole =
      &gst_surface_get_layout (plane->surface)->planes[plane->index];

  return plane->row_bytes == whole->row_bytes && plane->rows == whole->rows;
}

/* Writing only part of a surface's plane has to keep the rest. */
static GstSurfaceAccess
effective_access (const GstSurfacePlane *plane, GstSurfaceAccess access)
{
  return is_whole (plane) ? access : access | GST_SURFACE_ACCESS_READ;
}

GstSurfacePlane
gst_surface_plane_crop (
    const GstSurfacePlane *plane, gsize x, guint y, gsize row_bytes, guint rows)
{
  return (GstSurfacePlane){ plane->surface, plane->index, plane->x + x,
    plane->y + y, plane->surface ? NULL : plane->data + y * plane->pitch + x,
    plane->pitch, row_bytes, rows };
}

guint8 *
gst_surface_plane_access_host (
    const GstSurfacePlane *plane, GstSurfaceAccess access, GError **error)
{
  guint8 *data;

  if (!plane->surface)
    return plane->data;

  data = gst_surface_access_host (plane->surface, 1u << plane->index,
      effective_access (plane, access), error);
  if (!data)
    return NULL;
  return data +
      gst_surface_get_layout (plane->surface)->planes[plane->index].offset +
      plane->y * plane->pitch + plane->x;
}

gboolean
gst_surface_work_begin (GstSurfaceDevice *device, const GstSurfaceUse *uses,
    guint n_uses, GstSurfaceAddress *addresses, GError **error)
{
  for (guint i = 0; i < n_uses; i++) {
    const GstSurfacePlane *plane = uses[i].plane;
    GstSurfaceAddress *address = &addresses[i];

    *address = (GstSurfaceAddress){ NULL };
    if (!plane)
      continue;

    if (gst_surface_device_is_host (device)) {
      address->base = gst_surface_plane_access_host (
          plane, uses[i].access, error);
      address->pitch = plane->pitch;
      if (!address->base)
        return FALSE;
    } else {
      g_assert (
          plane->surface && gst_surface_get_device (plane->surface) == device);
      if (!gst_surface_access_device (plane->surface, plane->index,
              effective_access (plane, uses[i].access), address, error))
        return FALSE;
      address->offset += plane->y * address->pitch + plane->x;
    }
  }
  return TRUE;
}

gboolean
gst_surface_work_end (GstSurfaceDevice *device, GstSurfaceQueue queue,
    const GstSurfaceUse *uses, guint n_uses, GError **error)
{
  GstSurfaceFence fence = { { 0 } };
  gboolean ok;

  if (gst_surface_device_is_host (device))
    return TRUE;

  ok = gst_surface_timeline_submit (device->timeline, queue, &fence, error);
  for (guint i = 0; i < n_uses; i++) {
    if (uses[i].plane)
      gst_surface_add_fence (uses[i].plane->surface, uses[i].access, &fence);
  }
  return ok;
}

gboolean
gst_surface_launch (
    GstSurfaceDevice *device, const GstSurfaceLaunch *launch, GError **error)
{
  const SurfaceOp *op = launch->op;
  GstSurfaceCall call = { .params = launch->params,
    .width = launch->width,
    .height = launch->height,
    .n_threads = launch->n_threads };
  GstSurfaceUse uses[SURFACE_MAX_PLANES];
  gpointer function = NULL;
  gsize bytes = 0;

  for (guint i = 0; i < op->n_planes; i++) {
    uses[i] = (GstSurfaceUse){ launch->planes[i], op->roles[i].access };
    bytes += uses[i].plane ? uses[i].plane->row_bytes * uses[i].plane->rows : 0;
  }

  if (!gst_surface_device_is_host (device)) {
    function = launch->program ?
        gst_surface_program_get_function (launch->program) :
        gst_surface_device_get_function (device, op, error);
    if (!function)
      return FALSE;
  } else if (call.n_threads == 0) {
    call.n_threads = gst_surface_cpu_choose_threads (bytes);
  }

  return gst_surface_work_begin (
             device, uses, op->n_planes, call.planes, error) &&
      GST_SURFACE_DEVICE_GET_CLASS (device)->launch (
          device, op, function, &call, error) &&
      gst_surface_work_end (
          device, GST_SURFACE_QUEUE_COMPUTE, uses, op->n_planes, error);
}

static gboolean
are_on_one_device (const GstSurfacePlane *dst, const GstSurfacePlane *src)
{
  return dst->surface && src->surface &&
      gst_surface_get_device (dst->surface) ==
      gst_surface_get_device (src->surface) &&
      gst_surface_is_on_device (src->surface, src->index);
}

gboolean
gst_surface_plane_copy (
    const GstSurfacePlane *dst, const GstSurfacePlane *src, GError **error)
{
  SurfacePlane from = { NULL, (gint) src->pitch },
               to = { NULL, (gint) dst->pitch };

  g_return_val_if_fail (
      dst->row_bytes == src->row_bytes && dst->rows == src->rows, FALSE);

  if (are_on_one_device (dst, src)) {
    GstSurfaceDevice *device = gst_surface_get_device (dst->surface);
    const GstSurfaceUse uses[] = { { dst, GST_SURFACE_ACCESS_WRITE },
      { src, GST_SURFACE_ACCESS_READ } };
    GstSurfaceAddress addresses[2];

    return gst_surface_work_begin (device, uses, 2, addresses, error) &&
        GST_SURFACE_DEVICE_GET_CLASS (device)->copy (device,
            GST_SURFACE_QUEUE_COMPUTE, &addresses[0], &addresses[1],
            dst->row_bytes, dst->rows, error) &&
        gst_surface_work_end (
            device, GST_SURFACE_QUEUE_COMPUTE, uses, 2, error);
  }

  from.data = gst_surface_plane_access_host (
      src, GST_SURFACE_ACCESS_READ, error);
  if (from.data)
    to.data = gst_surface_plane_access_host (
        dst, GST_SURFACE_ACCESS_WRITE, error);
  if (!to.data)
    return FALSE;

  gst_surface_host_copy (&to, &from, dst->row_bytes, dst->rows);
  return TRUE;
}

gboolean
gst_surface_plane_upload (
    const GstSurfacePlane *dst, const GstSurfacePlane *src, GError **error)
{
  SurfacePlane from = { NULL, (gint) src->pitch };

  g_return_val_if_fail (
      dst->row_bytes == src->row_bytes && dst->rows == src->rows, FALSE);

  if (gst_surface_device_is_host (gst_surface_get_device (dst->surface)) ||
      are_on_one_device (dst, src) || !is_whole (dst))
    return gst_surface_plane_copy (dst, src, error) &&
        gst_surface_prefetch (dst->surface, dst->index, error);

  from.data = gst_surface_plane_access_host (
      src, GST_SURFACE_ACCESS_READ, error);
  return from.data &&
      gst_surface_copy_to_device (dst->surface, dst->index, &from, error);
}

gboolean
gst_surface_frame_copy (
    const GstSurfaceFrame *dst, const GstSurfaceFrame *src, GError **error)
{
  for (guint i = 0; i < dst->layout.n_planes; i++) {
    if (!gst_surface_plane_copy (&dst->planes[i], &src->planes[i], error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_surface_plane_fill (
    const GstSurfacePlane *plane, guint16 pattern, GError **error)
{
  guint8 *data;

  if (plane->surface && is_whole (plane)) {
    gst_surface_set_constant (plane->surface, plane->index, pattern);
    return TRUE;
  }

  data = gst_surface_plane_access_host (plane, GST_SURFACE_ACCESS_WRITE, error);
  if (data)
    gst_surface_host_fill (
        data, plane->pitch, plane->row_bytes, plane->rows, pattern);
  return data != NULL;
}
