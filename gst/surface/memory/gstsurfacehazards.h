/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The work in flight on one copy of a surface, and what a new access to that
 * copy has to wait for. */

#pragma once

#include <gst/surface/device/gstsurfacequeue.h>

G_BEGIN_DECLS

/* Zero it to begin with. */
typedef struct
{
  GArray *entries;
} GstSurfaceHazards;

/* Fences to wait for, at most one for each queue. */
typedef struct
{
  guint length;
  GstSurfaceFence fences[16];
} GstSurfaceWaits;

/* The work must have been ordered after gst_surface_hazards_find(). */
void gst_surface_hazards_add (
    GstSurfaceHazards *hazards, gboolean writes, const GstSurfaceFence *fence);

/* Adds to @waits. If there is no room, the host waits. */
void gst_surface_hazards_find (
    GstSurfaceHazards *hazards, gboolean writes, GstSurfaceWaits *waits);

/* Takes out the newest. Returns FALSE, and frees all, when there is none. */
gboolean gst_surface_hazards_pop (
    GstSurfaceHazards *hazards, GstSurfaceFence *fence);

/* Makes later work on @queue wait for them, or with NULL the host. */
gboolean gst_surface_waits_apply (
    const GstSurfaceWaits *waits, GstSurfaceQueue *queue, GError **error);

gboolean gst_surface_waits_are_open_ended (const GstSurfaceWaits *waits);

G_END_DECLS
