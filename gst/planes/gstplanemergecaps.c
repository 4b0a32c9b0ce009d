/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanemergecaps.h"

#define N_FORMATS 7

static const GstVideoFormat interleaved_first[N_FORMATS] = {
  GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_NV21, GST_VIDEO_FORMAT_NV16,
  GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_Y444,
  GST_VIDEO_FORMAT_P010_10LE
};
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

GstCaps *
gst_plane_merge_find_caps (GstCaps *const *planes, GError **error)
{
  gboolean separate = planes[GST_PLANE_U] || planes[GST_PLANE_V];
  const GstVideoFormat *formats = separate ? planar_first : interleaved_first;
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
  if (!gst_caps_is_empty (found))
    return g_steal_pointer (&found);

  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
      "The planes do not fit together as %s: %s",
      wanted == GST_VIDEO_FORMAT_UNKNOWN ? "any format" :
                                           gst_video_format_to_string (wanted),
      sizes->str);
  return NULL;
}
