/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanesplitcaps.h"

/* A subsampled plane of one size comes from frames of two; even is better. */
static void
copy_size (GstStructure *frame, const GstStructure *plane, const gchar *field,
    gboolean is_halved)
{
  const GValue *value = gst_structure_get_value (plane, field);
  g_auto (GValue) sizes = G_VALUE_INIT;
  gint size;

  if (value && !is_halved) {
    gst_structure_set_value (frame, field, value);
  } else if (gst_structure_get_int (plane, field, &size) &&
      size <= GST_SURFACE_MAX_SIZE) {
    gst_value_list_init (&sizes, 2);
    for (gint odd = 0; odd < 2; odd++) {
      GValue one = G_VALUE_INIT;

      g_value_set_int (g_value_init (&one, G_TYPE_INT), 2 * size - odd);
      gst_value_list_append_and_take_value (&sizes, &one);
    }
    gst_structure_set_value (frame, field, &sizes);
  }
}

/* The frames of @format whose plane the peer of @pad takes. */
static GstCaps *
ask_branch (GstPad *pad, GstPlaneKind kind, GstVideoFormat format)
{
  static const gchar *const shared[] = { "framerate", "pixel-aspect-ratio" };
  const GstVideoFormatInfo *finfo = gst_video_format_get_info (format);
  GstCaps *frames = gst_caps_new_empty ();
  g_autoptr (GstCaps) offer = NULL;
  g_autoptr (GstCaps) taken = NULL;
  GstVideoInfo shape;

  if (!gst_planes_has_kind (finfo, kind))
    return frames;

  gst_plane_get_shape (kind, finfo, 2, 2, &shape);
  offer = gst_planes_caps_new_for_format (shape.finfo->format);
  gst_caps_set_simple (offer, "frame-format", G_TYPE_STRING, finfo->name, NULL);
  taken = gst_pad_peer_query_caps (pad, offer);

  /* Last first: a scaler lists its own output before all that it takes, and one
   * branch's liking is no reason to change the frames of all. */
  for (guint i = gst_caps_get_size (taken); i-- > 0;) {
    const GstStructure *plane = gst_caps_get_structure (taken, i);
    GstCaps *one = gst_planes_caps_new_for_format (format);
    GstStructure *frame = gst_caps_get_structure (one, 0);

    copy_size (frame, plane, "width", shape.width == 1);
    copy_size (frame, plane, "height", shape.height == 1);
    for (guint j = 0; j < G_N_ELEMENTS (shared); j++) {
      const GValue *value = gst_structure_get_value (plane, shared[j]);

      if (value)
        gst_structure_set_value (frame, shared[j], value);
    }
    frames = gst_caps_merge (frames, one);
  }
  return frames;
}

gboolean
gst_plane_split_query_caps (
    GstPad *sinkpad, GstPad *const *pads, GstQuery *query)
{
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (sinkpad);
  g_autoptr (GstCaps) taken = gst_caps_new_empty ();
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (filter)
    gst_caps_take (&possible,
        gst_caps_intersect_full (filter, possible, GST_CAPS_INTERSECT_FIRST));

  for (guint i = 0; i < GST_PLANES_N_FORMATS; i++) {
    GstCaps *frames = gst_planes_caps_new_for_format (gst_planes_formats[i]);

    for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
      if (pads[kind] && gst_caps_can_intersect (possible, frames)) {
        g_autoptr (GstCaps) branch = ask_branch (
            pads[kind], kind, gst_planes_formats[i]);

        gst_caps_take (&frames,
            gst_caps_intersect_full (frames, branch, GST_CAPS_INTERSECT_FIRST));
      }
    }
    gst_caps_append (taken, frames);
  }

  /* If nothing will do, the first frame gets an error that says why. */
  if (gst_caps_can_intersect (possible, taken))
    gst_caps_take (&possible,
        gst_caps_intersect_full (possible, taken, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, possible);
  return TRUE;
}
