/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The packings of gray16import: their names, the caps that cameras give them,
 * and where their rows lie in a buffer. */

#pragma once

#include <gst/surface/element/gstsurfacefilter.h>
#include <kernels/ops/shared/packings.h>

G_BEGIN_DECLS

#define GST_TYPE_GRAY16_PACKING (gst_gray16_packing_get_type ())
GType gst_gray16_packing_get_type (void);

const gchar *gst_gray16_packing_get_name (Gray16Packing packing);

/* What the `packing` field says, which is none if it is absent. */
gboolean gst_gray16_packing_from_structure (
    const GstStructure *structure, Gray16Packing *packing, GError **error);

/* Template caps of the formats that GStreamer's video library does not know. */
GstCaps *gst_gray16_packing_get_foreign_caps (void);

/* Fixed @caps, with such a format put as GRAY16, `packing` and `sample-bits`.
 */
GstCaps *gst_gray16_packing_translate_caps (const GstCaps *caps);

typedef struct
{
  Gray16Packing packing;
  guint width; /* in pixels; there are as many rows as in the caps */
  guint pitch; /* 0 if not known */
  gboolean
      has_even_rows; /* the buffer is its rows and their padding, exactly */
} GstGray16Rows;

/* Opens the bytes of @rows in @buffer, an input of @filter, as one plane.
 * That is a single row if the pixels run on from one row into the next. */
gboolean gst_gray16_rows_open (const GstGray16Rows *rows, GstBuffer *buffer,
    GstSurfaceFilter *filter, GstSurfaceFrame *frame, GError **error);

G_END_DECLS
