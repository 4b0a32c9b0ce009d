/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The base class of elements that make one frame from another. It owns the
 * device, negotiation, allocation, metadata and error reporting; a subclass
 * adds pad templates with gst_surface_add_pad_template(), and processes. */

#pragma once

#include <gst/base/gstbasetransform.h>

#include <gst/surface/memory/gstsurfacecaps.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include "gstsurfaceinput.h"
#include "gstsurfacemetadata.h"
#include "gstsurfaceoutput.h"
#include <gst/surface/memory/gstsurfacework.h>

G_BEGIN_DECLS

typedef struct
{
  GstBaseTransform parent;

  GstSurfaceBinding binding;
  GstSurfaceInput input;
  GstSurfaceOutput output;

  /*< private >*/
  gboolean configured;
} GstSurfaceFilter;

typedef struct
{
  GstBaseTransformClass parent_class;

  /* What may differ between input and output. */
  gboolean changes_format;
  gboolean changes_size;

  /* Optional. Completes @candidate, which has one format, for the fixed
   * @input, or returns FALSE to have the next tried. If none suits, the first
   * goes to configure(), which can say why. By default the input's format is
   * preferred; size and colorimetry follow the input where they can. */
  gboolean (*fixate) (GstSurfaceFilter *filter, const GstStructure *input,
      GstStructure *candidate);

  /* Optional. Called before the first frame, and again after input.info,
   * output.info or binding.device have changed. */
  gboolean (*configure) (GstSurfaceFilter *filter, GError **error);

  /* Optional, for an element that only moves frames. May set @outbuf to a
   * buffer with the pixels of @in; otherwise process() gets @in where it is. */
  gboolean (*forward) (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
      GstBuffer **outbuf, GError **error);

  /* Enqueues the work for one frame; both are usable on binding.device.
   * Controlled properties have been synchronised. */
  gboolean (*process) (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
      const GstSurfaceFrame *out, GError **error);
} GstSurfaceFilterClass;

#define GST_TYPE_SURFACE_FILTER (gst_surface_filter_get_type ())
#define GST_SURFACE_FILTER(object) \
  (G_TYPE_CHECK_INSTANCE_CAST (    \
      object, GST_TYPE_SURFACE_FILTER, GstSurfaceFilter))
#define GST_SURFACE_FILTER_CLASS(klass) \
  (G_TYPE_CHECK_CLASS_CAST (            \
      klass, GST_TYPE_SURFACE_FILTER, GstSurfaceFilterClass))
GType gst_surface_filter_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSurfaceFilter, gst_object_unref)

G_END_DECLS
