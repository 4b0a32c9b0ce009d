/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanemergecaps.h"

#define N_FORMATS GST_PLANES_N_FORMATS

static const GstVideoFormat planar_first[N_FORMATS] = { GST_VIDEO_FORMAT_I420,
  GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_NV21,
  GST_VIDEO_FORMAT_NV16, GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_P010_10LE };

static gboolean
fits (GstVideoFormat format, GstCaps *const *planes, const GstVideoInfo *infos)
{
  const GstVideoFormatInfo *finfo = gst_video_format_get_info (format);

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
    GstVideoInfo shape;

    gst_plane_get_shape (kind, finfo, infos[GST_PLANE_Y].width,
        infos[GST_PLANE_Y].height, &shape);
    if (planes[kind] &&
        (shape.finfo != infos[kind].finfo || shape.width != infos[kind].width ||
            shape.height != infos[kind].height))
      return FALSE;
  }
  return !planes[GST_PLANE_UV] || finfo->depth[0] == 8;
}

static gboolean
is_compatible (GstVideoFormat format, GstVideoFormat wanted)
{
  const GstVideoFormatInfo *a = gst_video_format_get_info (format),
                           *b = gst_video_format_get_info (wanted);

  return wanted == GST_VIDEO_FORMAT_UNKNOWN ||
      (a->w_sub[1] == b->w_sub[1] && a->h_sub[1] == b->h_sub[1] &&
          a->depth[0] == b->depth[0]);
}

/* That of the first of @caps, or the default for its size. */
static GstVideoColorimetry
get_colorimetry (const GstCaps *caps)
{
  g_autoptr (GstCaps) first = gst_caps_copy_nth (caps, 0);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, first);
  return info.colorimetry;
}

/* Gives @frames the @range of their luma. They also remain with no colorimetry,
 * last, for a peer that names its own. */
static void
state_range (GstCaps *frames, GstVideoColorRange range)
{
  GstVideoColorimetry colorimetry = get_colorimetry (frames);
  g_autofree gchar *text = NULL;

  colorimetry.range = range;
  text = gst_video_colorimetry_to_string (&colorimetry);
  for (guint i = 0, n = gst_caps_get_size (frames); i < n; i++) {
    GstCaps *open = gst_caps_copy_nth (frames, i);

    gst_structure_remove_field (
        gst_caps_get_structure (open, 0), "colorimetry");
    gst_structure_set (gst_caps_get_structure (frames, i), "colorimetry",
        G_TYPE_STRING, text, NULL);
    gst_caps_append (frames, open);
  }
}

gboolean
gst_plane_merge_changes_range (const GstCaps *candidates, const GstCaps *chosen)
{
  return gst_structure_has_field (
             gst_caps_get_structure (candidates, 0), "colorimetry") &&
      get_colorimetry (candidates).range != get_colorimetry (chosen).range;
}

GstCaps *
gst_plane_merge_find_caps (
    GstCaps *const *planes, gboolean is_split, GError **error)
{
  gboolean separate = planes[GST_PLANE_U] || planes[GST_PLANE_V];
  const GstVideoFormat *formats = separate ? planar_first : gst_planes_formats;
  g_autoptr (GString) sizes = g_string_new (NULL);
  g_autoptr (GstCaps) found = gst_caps_new_empty ();
  GstVideoFormat wanted = GST_VIDEO_FORMAT_UNKNOWN;
  GstVideoInfo infos[GST_PLANE_N_KINDS];
  const GstCaps *described = planes[GST_PLANE_Y];

  if (separate && planes[GST_PLANE_UV]) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "Chroma comes either through sink_uv or through sink_u and sink_v, not "
        "both");
    return NULL;
  }

  for (GstPlaneKind kind = 0; kind < GST_PLANE_N_KINDS; kind++) {
    if (!planes[kind])
      continue;

    gst_video_info_from_caps (&infos[kind], planes[kind]);
    g_string_append_printf (sizes, "%ssink_%s is %dx%d %s",
        sizes->len ? ", " : "", gst_plane_kind_get_name (kind),
        infos[kind].width, infos[kind].height,
        GST_VIDEO_INFO_NAME (&infos[kind]));
    if (wanted == GST_VIDEO_FORMAT_UNKNOWN) {
      wanted = gst_plane_caps_get_frame_format (planes[kind]);
      described = planes[kind];
    }
  }

  /* The described format comes first, then others that arrange the same planes.
   */
  for (guint i = 0; i < 2 * N_FORMATS; i++) {
    GstVideoFormat format = formats[i % N_FORMATS];

    if ((format == wanted) == (i < N_FORMATS) &&
        is_compatible (format, wanted) && fits (format, planes, infos))
      gst_caps_append (found,
          gst_plane_caps_to_frame (planes[GST_PLANE_Y], described, format));
  }
  if (!gst_caps_is_empty (found)) {
    if (!is_split &&
        gst_plane_caps_get_frame_format (planes[GST_PLANE_Y]) ==
            GST_VIDEO_FORMAT_UNKNOWN)
      state_range (found, infos[GST_PLANE_Y].colorimetry.range);
    return g_steal_pointer (&found);
  }

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The planes do not fit together as %s: %s",
      wanted == GST_VIDEO_FORMAT_UNKNOWN ? "any format" :
                                           gst_video_format_to_string (wanted),
      sizes->str);
  return NULL;
}

/* A splitter asks about one format at a time, by frame-format in its filter. To
 * others that field is not shown, as a source would adopt it. */
gboolean
gst_plane_merge_query_caps (
    GstPad *sinkpad, GstPlaneKind kind, GstPad *srcpad, GstQuery *query)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (sinkpad);
  g_autoptr (GstCaps) frames = gst_caps_new_empty ();
  g_autoptr (GstCaps) planes = gst_caps_new_empty ();
  g_autoptr (GstCaps) taken = NULL;
  GstVideoFormat wanted = GST_VIDEO_FORMAT_UNKNOWN;
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  if (filter && gst_caps_get_size (filter) > 0)
    wanted = gst_plane_caps_get_frame_format (filter);

  for (guint i = 0; i < N_FORMATS; i++) {
    if (is_compatible (gst_planes_formats[i], wanted))
      gst_caps_append (
          frames, gst_planes_caps_new_for_format (gst_planes_formats[i]));
  }
  /* The answer for luma speaks for all of a splitter's planes. */
  taken = kind == GST_PLANE_Y || wanted == GST_VIDEO_FORMAT_UNKNOWN ?
      gst_pad_peer_query_caps (srcpad, frames) :
      gst_caps_ref (frames);

  for (guint i = 0; i < N_FORMATS; i++) {
    g_autoptr (GstCaps) frame = gst_planes_caps_new_for_format (
        gst_planes_formats[i]);
    GstVideoInfo shape;

    gst_plane_get_shape (
        kind, gst_video_format_get_info (gst_planes_formats[i]), 1, 1, &shape);
    if (gst_caps_can_intersect (taken, frame))
      planes = gst_caps_merge (
          planes, gst_planes_caps_new_for_format (shape.finfo->format));
  }

  /* If nothing will do, the first frame gets an error that says why. */
  if (wanted != GST_VIDEO_FORMAT_UNKNOWN ||
      gst_caps_can_intersect (template, planes))
    gst_caps_take (&template,
        gst_caps_intersect_full (template, planes, GST_CAPS_INTERSECT_FIRST));
  if (filter)
    gst_caps_take (&template,
        gst_caps_intersect_full (filter, template, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, template);
  return TRUE;
}
