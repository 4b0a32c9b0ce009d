/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacemetadata.h"
#include <gst/surface/memory/gstsurfacelayout.h>

/* Whether the meta depends on nothing but the picture and its geometry. */
static gboolean
describes_picture (GType api)
{
  static const gchar *const harmless[] = { GST_META_TAG_VIDEO_STR,
    GST_META_TAG_VIDEO_ORIENTATION_STR, GST_META_TAG_VIDEO_SIZE_STR, NULL };
  const gchar *const *tags = gst_meta_api_type_get_tags (api);

  for (; tags && *tags; tags++) {
    if (!g_strv_contains (harmless, *tags))
      return FALSE;
  }
  /* These two belong to the memory, though no tag says so. */
  return api != GST_PARENT_BUFFER_META_API_TYPE &&
      !g_str_equal (g_type_name (api), "GstGLSyncMetaAPI");
}

void
gst_surface_buffer_copy_metadata (GstBuffer *dst, const GstVideoInfo *dst_info,
    GstBuffer *src, const GstVideoInfo *src_info)
{
  gboolean resized = dst_info->width != src_info->width ||
      dst_info->height != src_info->height;
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (
      dst, src, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  /* A gap is black, which another format's codes need not be. */
  if (dst_info->finfo != src_info->finfo)
    GST_BUFFER_FLAG_UNSET (dst, GST_BUFFER_FLAG_GAP);

  while ((meta = gst_buffer_iterate_meta (src, &state))) {
    const GstMetaInfo *info = meta->info;

    if (!info->transform_func || !describes_picture (info->api) ||
        (info->api == GST_VIDEO_CROP_META_API_TYPE &&
            gst_surface_layout_applies_crop (src_info, src)))
      continue;

    if (resized &&
        gst_meta_api_type_has_tag (info->api,
            g_quark_from_static_string (GST_META_TAG_VIDEO_SIZE_STR))) {
      GstVideoMetaTransform scale = { (GstVideoInfo *) src_info,
        (GstVideoInfo *) dst_info };

      info->transform_func (
          dst, meta, src, gst_video_meta_transform_scale_get_quark (), &scale);
    } else {
      GstMetaTransformCopy copy = { FALSE, 0, -1 };

      info->transform_func (dst, meta, src, _gst_meta_transform_copy, &copy);
    }
  }
}
