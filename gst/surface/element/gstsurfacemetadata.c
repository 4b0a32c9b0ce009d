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

static GQuark
get_geometry_quark (void)
{
  return g_quark_from_static_string ("gst-surface-geometry");
}

static GstSurfaceGeometry
stretch (const GstVideoInfo *in, const GstVideoInfo *out)
{
  return (GstSurfaceGeometry){ { 0, 0, in->width, in->height },
    { 0, 0, out->width, out->height } };
}

gboolean
gst_surface_meta_transform_get_geometry (
    GQuark type, gconstpointer data, GstSurfaceGeometry *geometry)
{
  const GstVideoMetaTransform *scale = data;

  if (GST_VIDEO_META_TRANSFORM_IS_SCALE (type))
    *geometry = stretch (scale->in_info, scale->out_info);
  else if (type == get_geometry_quark ())
    *geometry = *(const GstSurfaceGeometry *) data;
  else
    return FALSE;
  return TRUE;
}

static gboolean
has_tag (GType api, const gchar *tag)
{
  return gst_meta_api_type_has_tag (api, g_quark_from_static_string (tag));
}

static void
move_region (GstBuffer *dst, const GstVideoRegionOfInterestMeta *region,
    const GstSurfaceGeometry *geometry)
{
  GstVideoRectangle box = { (gint) region->x, (gint) region->y,
    (gint) MIN (region->w, G_MAXINT), (gint) MIN (region->h, G_MAXINT) };
  GstVideoRegionOfInterestMeta *moved;

  if (!gst_surface_geometry_map_rectangle (geometry, &box))
    return;

  moved = gst_buffer_add_video_region_of_interest_meta_id (
      dst, region->roi_type, box.x, box.y, box.w, box.h);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (const GList *l = region->params; l; l = l->next)
    gst_video_region_of_interest_meta_add_param (
        moved, gst_structure_copy (l->data));
}

static void
move_crop (GstBuffer *dst, const GstVideoCropMeta *crop,
    const GstSurfaceGeometry *geometry)
{
  GstVideoRectangle box = { (gint) crop->x, (gint) crop->y, (gint) crop->width,
    (gint) crop->height };
  GstVideoCropMeta *moved;

  if (!gst_surface_geometry_map_rectangle (geometry, &box))
    return;

  moved = gst_buffer_add_video_crop_meta (dst);
  moved->x = box.x;
  moved->y = box.y;
  moved->width = box.w;
  moved->height = box.h;
}

void
gst_surface_buffer_move_metadata (GstBuffer *dst, const GstVideoInfo *dst_info,
    GstBuffer *src, const GstVideoInfo *src_info,
    const GstSurfaceGeometry *geometry)
{
  const gboolean stretched = !geometry ||
      gst_surface_geometry_is_stretch (geometry, src_info, dst_info);
  const gboolean moved = !stretched || dst_info->width != src_info->width ||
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
    const GType api = info->api;

    /* Nearly every frame has a video meta, and looking up tags takes a lock. */
    if (api == GST_VIDEO_META_API_TYPE || !info->transform_func ||
        !describes_picture (api) ||
        (api == GST_VIDEO_CROP_META_API_TYPE &&
            gst_surface_layout_applies_crop (src_info, src)))
      continue;

    if (!moved ||
        !(has_tag (api, GST_META_TAG_VIDEO_SIZE_STR) ||
            (has_tag (api, GST_META_TAG_VIDEO_ORIENTATION_STR) && geometry &&
                geometry->direction != GST_VIDEO_ORIENTATION_IDENTITY))) {
      GstMetaTransformCopy copy = { FALSE, 0, -1 };

      info->transform_func (dst, meta, src, _gst_meta_transform_copy, &copy);
    } else if (geometry && api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      move_region (dst, (GstVideoRegionOfInterestMeta *) meta, geometry);
    } else if (geometry && api == GST_VIDEO_CROP_META_API_TYPE) {
      move_crop (dst, (GstVideoCropMeta *) meta, geometry);
    } else if (stretched) {
      GstVideoMetaTransform scale = { (GstVideoInfo *) src_info,
        (GstVideoInfo *) dst_info };

      info->transform_func (
          dst, meta, src, gst_video_meta_transform_scale_get_quark (), &scale);
    } else {
      info->transform_func (
          dst, meta, src, get_geometry_quark (), (gpointer) geometry);
    }
  }
}
