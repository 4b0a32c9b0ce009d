/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A surface: one frame's storage, with a copy on the host, one on its device,
 * or both. It knows which copies of each plane are current, moves planes when
 * they are asked for, and orders every access against the work in flight.
 * Each copy is allocated when it is first needed.
 *
 * A reference keeps the allocation alive, not the pixels: to stop a pool from
 * reusing a frame, hold its GstBuffer. */

#pragma once

#include "gstsurfacehazards.h"
#include "gstsurfacelayout.h"

#include <gst/surface/device/gstsurfacedebug.h>
#include <gst/surface/device/gstsurfacedevice.h>
#include <gst/surface/device/gstsurfacelane.h>
#include <gst/surface/device/gstsurfacerelease.h>

G_BEGIN_DECLS

typedef struct _GstSurface GstSurface;

typedef enum
{
  GST_SURFACE_ACCESS_READ = SURFACE_READ,
  /* Without READ: the old pixels are not wanted, and all of the surface's
   * plane will be written. */
  GST_SURFACE_ACCESS_WRITE = SURFACE_WRITE,
  GST_SURFACE_ACCESS_READWRITE = GST_SURFACE_ACCESS_READ |
      GST_SURFACE_ACCESS_WRITE,
  /* Code that is not ours gets the address, so nothing remembered about the
   * contents can be trusted afterwards. */
  GST_SURFACE_ACCESS_EXPORT = 1 << 2,
  /* By the device, in one sweep: it may then reach a small plane in the host
   * copy, which is quicker than a transfer. */
  GST_SURFACE_ACCESS_ONCE = 1 << 3,
  /* By the device, of a table: only device memory will do. */
  GST_SURFACE_ACCESS_TABLE = 1 << 4,
  /* A result: the device was given the host copy. */
  GST_SURFACE_ACCESS_IN_PLACE = 1 << 5,
} GstSurfaceAccess;

typedef struct
{
  GstSurfaceDevice *device;
  const GstSurfaceLayout *layout; /* of the host copy */

  /* Optional: zeroed storage for the host copy, layout->size bytes. */
  gpointer host;
  /* Optional: device memory that holds the pixels, one address a plane.
   * Otherwise the device copy has the same layout as the host's. */
  const GstSurfaceAddress *device_planes;
  /* Called, from any thread, once the surface is gone and no work that uses
   * that storage is in flight. */
  GDestroyNotify release;
  gpointer release_data;
} GstSurfaceParams;

GstSurface *gst_surface_new (const GstSurfaceParams *params);

/* @size zeroed bytes, as a single row. */
GstSurface *gst_surface_new_linear (GstSurfaceDevice *device, gsize size);

GstSurface *gst_surface_ref (GstSurface *surface);
void gst_surface_unref (GstSurface *surface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSurface, gst_surface_unref)

GstSurfaceDevice *gst_surface_get_device (GstSurface *surface);
const GstSurfaceLayout *gst_surface_get_layout (GstSurface *surface);

/* The release_data of a surface that was made with @release, else NULL: how a
 * maker recognises its own surfaces. */
gpointer gst_surface_get_release_data (
    GstSurface *surface, GDestroyNotify release);

/* Whether @plane is on the device, or was made by it. */
gboolean gst_surface_is_on_device (GstSurface *surface, guint plane);

/* Makes the planes in the bit mask @planes ready for @access by the host,
 * waiting if need be, and returns the start of the host copy. */
guint8 *gst_surface_access_host (
    GstSurface *surface, guint planes, GstSurfaceAccess access, GError **error);

/* Makes @plane ready for *@access by work on the device that comes after
 * @waits. That work's fence must then go to gst_surface_add_fence(), with
 * *@access as this leaves it. */
gboolean gst_surface_access_device (GstSurface *surface, guint plane,
    GstSurfaceAccess *access, GstSurfaceAddress *address,
    GstSurfaceWaits *waits, GError **error);
void gst_surface_add_fence (
    GstSurface *surface, GstSurfaceAccess access, const GstSurfaceFence *fence);

/* Whether the device's address and pitch of @plane are multiples of @bytes. */
gboolean gst_surface_is_aligned (GstSurface *surface, guint plane, gsize bytes);

/* Whether an upload of @plane is better left out until it proves necessary. */
gboolean gst_surface_suits_in_place (GstSurface *surface, guint plane);

/* Declares that @plane is the two bytes of @pattern repeated, low byte first.
 * A copy is filled when it is next used, unless it still holds the pattern. */
void gst_surface_set_constant (
    GstSurface *surface, guint plane, guint16 pattern);

/* The producer has enqueued its last write. Starts the download now if the
 * surface's previous frame was read by the host. */
gboolean gst_surface_publish (GstSurface *surface, GError **error);

/* Another thread is going to wait for the last write. An event for that is
 * recorded now; a later one would stand for the next frames' work too. */
void gst_surface_expect_reader (GstSurface *surface);

/* Starts uploading @plane, unless the device has it or works on the host. */
gboolean gst_surface_prefetch (
    GstSurface *surface, guint plane, GError **error);

/* Replaces all of @plane with the rows of @src, and starts uploading them. Not
 * for a device that works on the host. */
gboolean gst_surface_copy_to_device (
    GstSurface *surface, guint plane, const SurfacePlane *src, GError **error);

/* Before a new frame is written: zeroes the bytes between the rows, if somebody
 * else could have written there. */
gboolean gst_surface_clear_padding (GstSurface *surface, GError **error);

/* The frame is no longer wanted; constant planes are remembered. */
void gst_surface_recycle (GstSurface *surface);

G_END_DECLS
