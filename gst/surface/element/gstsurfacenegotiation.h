/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The rule by which every filter negotiates: what it is not there to change, it
 * keeps whenever its neighbours allow, and what cannot be had, it names. */

#pragma once

#include <gst/base/gstbasetransform.h>

G_BEGIN_DECLS

typedef enum
{
  GST_SURFACE_CHANGE_NEVER,
  /* Only if downstream insists, and with a warning unless caps name it. */
  GST_SURFACE_CHANGE_IF_NEEDED,
  GST_SURFACE_CHANGE_FREELY
} GstSurfaceChange;

typedef struct
{
  GstSurfaceChange format; /* with colorimetry and chroma site */
  GstSurfaceChange size; /* with the pixel aspect ratio */
  /* The sample-* fields, which otherwise go on while the format stays. FREELY
   * leaves them to the filter's fixate(). */
  GstSurfaceChange samples;
} GstSurfaceChanges;

/* For transform_caps(): those that change least come first. */
GstCaps *gst_surface_negotiation_transform (GstBaseTransform *trans,
    GstSurfaceChanges changes, GstPadDirection direction, GstCaps *caps,
    GstCaps *filter);

/* Fixates @candidate, an output of one format, as near to @input as it allows.
 * Returns how near: the higher, the more that matters was kept. */
guint gst_surface_negotiation_complete (
    GstSurfaceChanges changes, const GstCaps *input, GstStructure *candidate);

/* Posts a warning if the output differs in a way that nobody asked for. */
void gst_surface_negotiation_warn (GstBaseTransform *trans,
    GstSurfaceChanges changes, const GstCaps *input, const GstCaps *output);

/* Says why no input in @offer can be turned into what downstream takes. TRUE if
 * one can, or if upstream is only trying @offer and has others. */
gboolean gst_surface_negotiation_check (
    GstBaseTransform *trans, GstCaps *offer, GError **error);

G_END_DECLS
