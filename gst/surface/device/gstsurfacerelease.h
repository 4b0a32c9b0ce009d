/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls that wait for a fence, so that a streaming thread need not. Each queue
 * has a thread of its own for them. */

#pragma once

#include "gstsurfacequeue.h"

G_BEGIN_DECLS

/* Calls @notify once @fence is reached: now if it is, else from another thread.
 * The caller's reference to the device must last until then. */
void gst_surface_release_after (
    const GstSurfaceFence *fence, GDestroyNotify notify, gpointer data);

/* Waits for those of @device's calls whose fences have been reached. */
void gst_surface_release_settle (GstSurfaceDevice *device);

G_END_DECLS
