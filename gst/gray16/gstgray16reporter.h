/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What gray16convert says about its input: gray16-levels messages, and the
 * warning that mode=shift is wasting it. For a GPU they are posted from a
 * thread of their own, so that the streaming thread waits for no kernel. */

#pragma once

#include "gstgray16mapper.h"

G_BEGIN_DECLS

typedef struct _GstGray16Reporter GstGray16Reporter;

GstGray16Reporter *gst_gray16_reporter_new (GstElement *element);
void gst_gray16_reporter_free (GstGray16Reporter *reporter);

/* Reports on the frame that @mapper has just converted, if there is cause to.
 */
gboolean gst_gray16_reporter_add (GstGray16Reporter *reporter,
    GstGray16Mapper *mapper, GstSurfaceDevice *device,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    GError **error);

/* Waits until everything has been posted. */
void gst_gray16_reporter_drain (GstGray16Reporter *reporter);

G_END_DECLS
