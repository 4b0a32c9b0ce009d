/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacelayout.h"
#include <gst/surface/device/gstsurfaceerror.h>

static gsize
round_up (gsize value, gsize multiple)
{
  return multiple > 1 ? (value + multiple - 1) / multiple * multiple : value;
}

/* Bytes that @width pixels, and rows that @height pixels, take in a plane. */
static void
measure_plane (const GstSurfacePlaneFormat *format, guint width, guint height,
    gsize *bytes, guint *rows)
{
  gsize samples = GST_VIDEO_SUB_SCALE (format->x_shift, (gint) width);

  *bytes = (round_up (samples, format->group) * format->bits + 7) / 8;
  *rows = GST_VIDEO_SUB_SCALE (format->y_shift, (gint) height);
}

/* The least common multiple of @align and the power of two @mask + 1. */
static gsize
add_alignment (gsize align, gsize mask)
{
  while (align & mask)
    align *= 2;
  return align;
}

gboolean
gst_surface_layout_check (const GstVideoInfo *info, GError **error)
{
  if (info->width < 1 || info->height < 1 ||
      info->width > GST_SURFACE_MAX_SIZE || info->height > GST_SURFACE_MAX_SIZE)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "Frames have 1 to %d pixels a side, not %dx%d", GST_SURFACE_MAX_SIZE,
        info->width, info->height);
  if (gst_surface_format_from_video (info->finfo).n_planes == 0)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "%s frames are not plain rows of pixels; convert them with "
        "videoconvert",
        info->finfo->name);
  return TRUE;
}

void
gst_surface_layout_add_field_chroma (
    GstSurfaceLayout *layout, const GstVideoInfo *info)
{
  const GstSurfacePlaneLayout *last = &layout->planes[layout->n_planes - 1];

  if ((info->interlace_mode != GST_VIDEO_INTERLACE_MODE_INTERLEAVED &&
          info->interlace_mode != GST_VIDEO_INTERLACE_MODE_MIXED) ||
      info->finfo->h_sub[1] != 1 || last->rows % 2 == 0 ||
      last->offset + (last->rows + 1) * last->pitch > layout->size)
    return;

  layout->field_chroma = 1;
  for (guint i = 1; i < layout->n_planes; i++)
    layout->planes[i].rows++;
}

/* Takes that row back, for a buffer that does not have it. */
static void
remove_field_chroma (GstSurfaceLayout *layout)
{
  for (guint i = 1; i < layout->n_planes; i++)
    layout->planes[i].rows -= layout->field_chroma;
  layout->field_chroma = 0;
}

void
gst_surface_layout_init (GstSurfaceLayout *layout, const GstVideoInfo *info)
{
  GstSurfaceFormat format = gst_surface_format_from_video (info->finfo);

  *layout = (GstSurfaceLayout){
    .format = GST_VIDEO_INFO_FORMAT (info),
    .width = GST_VIDEO_INFO_WIDTH (info),
    .height = GST_VIDEO_INFO_FIELD_HEIGHT (info),
    .frame_height = GST_VIDEO_INFO_HEIGHT (info),
    .n_planes = GST_VIDEO_INFO_N_PLANES (info),
    .size = GST_VIDEO_INFO_SIZE (info),
  };

  for (guint i = 0; i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];

    plane->offset = GST_VIDEO_INFO_PLANE_OFFSET (info, i);
    plane->pitch = GST_VIDEO_INFO_PLANE_STRIDE (info, i);
    measure_plane (&format.planes[i], layout->width, layout->height,
        &plane->row_bytes, &plane->rows);
  }
}

/* Gives the planes, which have been measured, their pitches and offsets. */
static void
place_planes (GstSurfaceLayout *layout, const GstSurfaceFormat *format,
    const GstSurfaceLayoutRules *rules)
{
  static const GstSurfaceLayoutRules tight;
  guint bits = format->planes[0].bits;
  const GstVideoAlignment *pad;
  guint rows[GST_VIDEO_MAX_PLANES];
  gsize align, widest = 0;

  if (!rules)
    rules = &tight;
  pad = &rules->padding;

  align = MAX (rules->pitch_align, 1);
  for (guint i = 0; i < layout->n_planes; i++)
    align = add_alignment (align, pad->stride_align[i]);
  /* Samples of whole bytes stay naturally aligned. */
  if (bits > 0 && bits % 8 == 0)
    align = add_alignment (align, (bits & -bits) / 8 - 1);

  for (guint i = 0; i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];
    gsize left, right;
    guint top, bottom;

    measure_plane (
        &format->planes[i], pad->padding_left, pad->padding_top, &left, &top);
    measure_plane (&format->planes[i], layout->width + pad->padding_right,
        layout->height + pad->padding_bottom, &right, &bottom);
    plane->pitch = round_up (left + right, align);
    rows[i] = top + MAX (bottom, plane->rows);
    widest = MAX (widest, plane->pitch);
  }

  layout->size = 0;
  for (guint i = 0; i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];
    gsize left;
    guint top;

    if (rules->one_pitch)
      plane->pitch = widest;
    measure_plane (
        &format->planes[i], pad->padding_left, pad->padding_top, &left, &top);
    plane->offset = layout->size + top * plane->pitch + left;
    layout->size += rows[i] * plane->pitch;
  }
}

void
gst_surface_layout_init_with_rules (GstSurfaceLayout *layout,
    const GstVideoInfo *info, const GstSurfaceLayoutRules *rules)
{
  GstSurfaceFormat format = gst_surface_format_from_video (info->finfo);

  gst_surface_layout_init (layout, info);
  gst_surface_layout_add_field_chroma (layout, info);
  place_planes (layout, &format, rules);
}

void
gst_surface_layout_init_with_format (GstSurfaceLayout *layout,
    const GstSurfaceFormat *format, guint width, guint height,
    const GstSurfaceLayoutRules *rules)
{
  *layout = (GstSurfaceLayout){
    .width = width, .height = height, .n_planes = format->n_planes
  };
  for (guint i = 0; i < layout->n_planes; i++)
    measure_plane (&format->planes[i], width, height,
        &layout->planes[i].row_bytes, &layout->planes[i].rows);
  place_planes (layout, format, rules);
}

void
gst_surface_layout_init_bytes (
    GstSurfaceLayout *layout, gsize row_bytes, guint rows, guint pitch_align)
{
  gst_surface_layout_init_with_format (layout,
      &(GstSurfaceFormat){ 1, { { .bits = 8 } } }, row_bytes, rows,
      &(GstSurfaceLayoutRules){ .pitch_align = pitch_align });
}

void
gst_surface_layout_init_linear (GstSurfaceLayout *layout, gsize size)
{
  gst_surface_layout_init_bytes (layout, size, 1, 1);
}

/* Whether a plane's last row runs into another plane, or out of the buffer. */
static gboolean
is_crowded (const GstSurfaceLayout *layout)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    gsize start = layout->planes[i].offset, limit = layout->size;

    for (guint j = 0; j < layout->n_planes; j++) {
      if (layout->planes[j].offset > start)
        limit = MIN (limit, layout->planes[j].offset);
    }
    if (start + gst_surface_plane_layout_extent (&layout->planes[i]) > limit)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_surface_layout_fits (const GstSurfaceLayout *layout, gsize size,
    const gchar *source, GError **error)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    const GstSurfacePlaneLayout *plane = &layout->planes[i];
    gsize extent = gst_surface_plane_layout_extent (plane);

    if (plane->pitch < plane->row_bytes || plane->pitch > G_MAXINT)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "%s gives plane %u a stride of %d, but its rows are %zu bytes",
          source, i, (gint) plane->pitch, plane->row_bytes);
    if (plane->offset > size || extent > size - plane->offset)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "%s needs %zu bytes at offset %zu for plane %u, but the buffer has "
          "%zu bytes",
          source, extent, plane->offset, i, size);
  }
  return TRUE;
}

gboolean
gst_surface_layout_applies_crop (const GstVideoInfo *info, GstBuffer *buffer)
{
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  return crop && crop->width == (guint) info->width &&
      crop->height == (guint) info->height &&
      gst_buffer_get_video_meta (buffer);
}

static gboolean
apply_crop (GstSurfaceLayout *layout, const GstVideoInfo *info,
    const GstVideoMeta *meta, const GstVideoCropMeta *crop, GError **error)
{
  GstSurfaceFormat format = gst_surface_format_from_video (info->finfo);

  if (crop->x > meta->width - layout->width ||
      crop->y > meta->height - layout->height)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The crop meta puts %ux%u at %u,%u, outside the %ux%u frame",
        crop->width, crop->height, crop->x, crop->y, meta->width, meta->height);

  for (guint i = 0; i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];
    gsize x, unit_bytes;
    guint y, unit_rows;

    /* Counting up to and including the first pixel rounds chroma down. */
    measure_plane (&format.planes[i], crop->x + 1, crop->y + 1, &x, &y);
    measure_plane (&format.planes[i], 1, 1, &unit_bytes, &unit_rows);
    plane->offset += (y - unit_rows) * plane->pitch + x - unit_bytes;
  }
  return TRUE;
}

static gboolean
read_meta (GstSurfaceLayout *layout, const GstVideoInfo *info,
    GstBuffer *buffer, const GstVideoMeta *meta, GError **error)
{
  if (meta->format != layout->format || meta->n_planes != layout->n_planes ||
      meta->width < layout->width || meta->height < layout->height ||
      meta->width >= G_MAXINT || meta->height >= G_MAXINT)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The video meta describes %ux%u %s in %u planes, but the caps say "
        "%ux%u %s",
        meta->width, meta->height, gst_video_format_to_string (meta->format),
        meta->n_planes, layout->width, layout->height,
        GST_VIDEO_INFO_NAME (info));

  layout->size = gst_buffer_get_size (buffer);
  for (guint i = 0; i < layout->n_planes; i++) {
    layout->planes[i].offset = meta->offset[i];
    layout->planes[i].pitch = meta->stride[i];
  }
  if (is_crowded (layout) || gst_surface_layout_applies_crop (info, buffer))
    remove_field_chroma (layout);
  if (!gst_surface_layout_fits (layout, layout->size, "The video meta", error))
    return FALSE;

  return !gst_surface_layout_applies_crop (info, buffer) ||
      (apply_crop (layout, info, meta, gst_buffer_get_video_crop_meta (buffer),
           error) &&
          gst_surface_layout_fits (
              layout, layout->size, "The crop meta", error));
}

gboolean
gst_surface_layout_init_from_buffer (GstSurfaceLayout *layout,
    const GstVideoInfo *info, GstBuffer *buffer, guint pitch, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  gsize size = gst_buffer_get_size (buffer);
  const gchar *hint = GST_VIDEO_INFO_IS_GRAY (info) &&
          GST_VIDEO_INFO_COMP_DEPTH (info, 0) == 16 ?
      ", or put gray16import first if the pixels are packed" :
      "";
  GstSurfaceLayout tight;

  if (!gst_surface_layout_check (info, error))
    return FALSE;

  gst_surface_layout_init (layout, info);
  gst_surface_layout_add_field_chroma (layout, info);
  if (meta)
    return read_meta (layout, info, buffer, meta, error);

  if (pitch > 0) {
    remove_field_chroma (layout);
    layout->size = 0;
    for (guint i = 0; i < layout->n_planes; i++) {
      layout->planes[i].offset = layout->size;
      layout->planes[i].pitch = pitch;
      layout->size += (gsize) pitch * layout->planes[i].rows;
    }
    return gst_surface_layout_fits (layout, size, "input-pitch", error);
  }

  if (size >= layout->size)
    return TRUE;

  gst_surface_layout_init_with_rules (&tight, info, NULL);
  if (size != tight.size && tight.field_chroma) {
    GstVideoInfo progressive = *info;

    progressive.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
    gst_surface_layout_init_with_rules (&tight, &progressive, NULL);
  }
  if (size == tight.size) {
    *layout = tight;
    return TRUE;
  }

  if (tight.size == layout->size)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The buffer has %zu bytes, but a %ux%u %s frame needs %zu; check the "
        "size and format in the caps%s",
        size, layout->width, layout->height, GST_VIDEO_INFO_NAME (info),
        layout->size, hint);
  return GST_SURFACE_FAIL (error, STREAM, FORMAT,
      "The buffer has %zu bytes, but a %ux%u %s frame needs %zu, or exactly "
      "%zu with tight rows; check the size and format in the caps%s",
      size, layout->width, layout->height, GST_VIDEO_INFO_NAME (info),
      layout->size, tight.size, hint);
}

gboolean
gst_surface_layout_is_equal (
    const GstSurfaceLayout *a, const GstSurfaceLayout *b)
{
  if (a->format != b->format || a->width != b->width || a->height != b->height)
    return FALSE;

  for (guint i = 0; i < a->n_planes; i++) {
    if (a->planes[i].offset != b->planes[i].offset ||
        a->planes[i].pitch != b->planes[i].pitch)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_surface_layout_has_padding (const GstSurfaceLayout *layout)
{
  gsize pixels = 0;

  for (guint i = 0; i < layout->n_planes; i++)
    pixels += layout->planes[i].row_bytes * layout->planes[i].rows;
  return pixels != layout->size;
}

GstVideoMeta *
gst_surface_layout_add_meta (const GstSurfaceLayout *layout, GstBuffer *buffer)
{
  gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
  gint strides[GST_VIDEO_MAX_PLANES] = { 0 };

  for (guint i = 0; i < layout->n_planes; i++) {
    offsets[i] = layout->planes[i].offset;
    strides[i] = (gint) layout->planes[i].pitch;
  }
  return gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
      layout->format, layout->width, layout->frame_height, layout->n_planes,
      offsets, strides);
}

gboolean
gst_surface_layout_locate (const GstSurfaceLayout *layout,
    const GstSurfacePlaneLayout *area, guint *plane, gsize *x, guint *y)
{
  for (guint i = 0; i < layout->n_planes; i++) {
    const GstSurfacePlaneLayout *p = &layout->planes[i];
    gsize row, column;

    if (area->pitch != p->pitch || area->offset < p->offset)
      continue;

    row = (area->offset - p->offset) / p->pitch;
    column = (area->offset - p->offset) % p->pitch;
    if (row + area->rows <= p->rows &&
        column + area->row_bytes <= p->row_bytes) {
      *plane = i;
      *x = column;
      *y = row;
      return TRUE;
    }
  }
  return FALSE;
}
