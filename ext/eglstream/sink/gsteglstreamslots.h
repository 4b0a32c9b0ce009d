/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The frames that one stream has ever carried, and those that are out now. */

#pragma once

#include "gsteglstreamdispatcher.h"

G_BEGIN_DECLS

typedef struct
{
  GstSurface *surfaces[GST_EGL_STREAM_MAX_SLOTS];
  GstEglStreamLoan *loans[GST_EGL_STREAM_MAX_SLOTS];
  guint n_slots, n_lent;
} GstEglStreamSlots;

/* The slot that @surface has or would get: MAX_SLOTS if there is none left. */
guint gst_egl_stream_slots_find (
    const GstEglStreamSlots *slots, GstSurface *surface);
void gst_egl_stream_slots_lend (GstEglStreamSlots *slots, guint slot,
    GstEglStreamLoan *loan, GstEglStreamTransport transport);
void gst_egl_stream_slots_return (
    GstEglStreamSlots *slots, guint slot, GstEglStreamTransport transport);
/* Only after the stream's link is closed. */
void gst_egl_stream_slots_clear (GstEglStreamSlots *slots);

G_END_DECLS
