/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What 16-bit grey samples mean: the optional sample-* fields of caps. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_SURFACE_NO_INVALID 65536

typedef struct
{
  gint bits; /* sample-bits; signed samples are extended to 16 */
  gboolean is_signed; /* sample-signed */
  /* sample-invalid, or GST_SURFACE_NO_INVALID. Like any sample's value, it can
   * be negative only if they are signed, and above 32767 only if not. */
  gint invalid;
  gdouble scale, offset; /* the quantity is count * scale + offset */
  gchar unit[32]; /* UTF-8, or empty */
} GstSurfaceSamples;

/* What caps without the fields mean. */
#define GST_SURFACE_SAMPLES_INIT                              \
  {                                                           \
    .bits = 16, .invalid = GST_SURFACE_NO_INVALID, .scale = 1 \
  }

/* Reads fixed caps. Fails, naming the field, if a value makes no sense; the
 * other fields are read all the same. */
gboolean gst_surface_samples_from_structure (
    GstSurfaceSamples *samples, const GstStructure *structure, GError **error);

/* Sets the fields that differ from the defaults, and removes the others. */
void gst_surface_samples_to_structure (
    const GstSurfaceSamples *samples, GstStructure *structure);

/* Gives @to those fields of @from that it does not have. */
void gst_surface_samples_pass_on (const GstStructure *from, GstStructure *to);
void gst_surface_samples_remove (GstStructure *structure);

G_END_DECLS
