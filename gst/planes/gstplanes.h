/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What planesplit and planemerge share: the kinds of plane, their caps, and the
 * launches that interleave them. */

#pragma once

#include <gst/base/gstaggregator.h>
#include <gst/surface/memory/gstsurfacework.h>

G_BEGIN_DECLS

#define GST_TYPE_PLANE_SPLIT (gst_plane_split_get_type ())
G_DECLARE_FINAL_TYPE (
    GstPlaneSplit, gst_plane_split, GST, PLANE_SPLIT, GstElement)
GST_ELEMENT_REGISTER_DECLARE (planesplit);

#define GST_TYPE_PLANE_MERGE (gst_plane_merge_get_type ())
G_DECLARE_FINAL_TYPE (
    GstPlaneMerge, gst_plane_merge, GST, PLANE_MERGE, GstAggregator)
GST_ELEMENT_REGISTER_DECLARE (planemerge);

#define GST_PLANES_N_FORMATS 7
extern const GstVideoFormat gst_planes_formats[GST_PLANES_N_FORMATS];

/* The first three are also component numbers. */
typedef enum
{
  GST_PLANE_Y,
  GST_PLANE_U,
  GST_PLANE_V,
  GST_PLANE_UV,
  GST_PLANE_N_KINDS
} GstPlaneKind;

/* "y", "u", "v" or "uv". */
const gchar *gst_plane_kind_get_name (GstPlaneKind kind);

/* Adds the request templates src_y or sink_y, and so on, and the one for frames
 * on the other side. */
void gst_planes_add_pad_templates (GstElementClass *klass,
    GstPadDirection direction, GType pad_type, GType frame_pad_type);
GstPlaneKind gst_plane_kind_from_template (GstPadTemplate *templ);

/* The format and size of that plane of a frame. */
void gst_plane_get_shape (GstPlaneKind kind, const GstVideoFormatInfo *frame,
    gint width, gint height, GstVideoInfo *plane);

/* Plane caps keep the frame's description in fields that start with "frame-".
 */
GstCaps *gst_plane_caps_from_frame (GstPlaneKind kind, const GstCaps *frame);
GstCaps *gst_plane_caps_to_frame (
    const GstCaps *luma, const GstCaps *described, GstVideoFormat format);
GstVideoFormat gst_plane_caps_get_frame_format (const GstCaps *plane);

/* Caps for @format in any memory, and otherwise open. */
GstCaps *gst_planes_caps_new_for_format (GstVideoFormat format);

static inline gboolean
gst_planes_is_interleaved (const GstVideoFormatInfo *frame)
{
  return frame->n_planes == 2;
}

/* Whether planesplit can give that plane of a @frame. */
static inline gboolean
gst_planes_has_kind (const GstVideoFormatInfo *frame, GstPlaneKind kind)
{
  return kind != GST_PLANE_UV ||
      (gst_planes_is_interleaved (frame) && frame->depth[0] == 8);
}

/* Whether V comes before U in the interleaved plane. */
static inline gboolean
gst_planes_is_swapped (const GstVideoFormatInfo *frame)
{
  return frame->poffset[GST_PLANE_U] > 0;
}

/* The chroma of no colour, as a fill pattern. */
static inline guint16
gst_planes_get_neutral (const GstVideoFormatInfo *frame)
{
  return frame->depth[0] > 8 ? 0x8000 : 0x8080;
}

/* Between the interleaved plane of a @frame, or a UV plane, and U and V. One of
 * those may be NULL: it is not written, or is taken as neutral. */
gboolean gst_planes_separate (GstSurfaceDevice *device,
    const GstVideoFormatInfo *frame, const GstSurfacePlane *both,
    const GstSurfacePlane *u, const GstSurfacePlane *v, GError **error);
gboolean gst_planes_interleave (GstSurfaceDevice *device,
    const GstVideoFormatInfo *frame, const GstSurfacePlane *both,
    const GstSurfacePlane *u, const GstSurfacePlane *v, GError **error);

/* Between the interleaved plane of NV21 and a UV plane, either way. */
gboolean gst_planes_swap (GstSurfaceDevice *device, const GstSurfacePlane *dst,
    const GstSurfacePlane *src, GError **error);

G_END_DECLS
