/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstgray16packing.h"

#include <gst/surface/device/gstsurfaceerror.h>

/* Drivers pad rows to a power of two, up to this. */
#define MAX_ROW_ALIGN 256

static const GEnumValue packings[] = {
  { GRAY16_PACKING_AUTO, "What the caps say, or else none", "auto" },
  { GRAY16_PACKING_NONE, "A pixel in each two bytes", "none" },
  { GRAY16_PACKING_MONO10P, "GenICam Mono10p: a little-endian bit stream",
      "mono10p" },
  { GRAY16_PACKING_MONO12P, "GenICam Mono12p: a little-endian bit stream",
      "mono12p" },
  { GRAY16_PACKING_MONO10PACKED, "GigE Vision Mono10Packed", "mono10packed" },
  { GRAY16_PACKING_MONO12PACKED, "GigE Vision Mono12Packed", "mono12packed" },
  { GRAY16_PACKING_RAW10, "MIPI RAW10, V4L2's Y10P", "raw10" },
  { GRAY16_PACKING_RAW12, "MIPI RAW12, V4L2's Y12P", "raw12" },
  { GRAY16_PACKING_RAW14, "MIPI RAW14, V4L2's Y14P", "raw14" },
  { GRAY16_PACKING_BE10, "A big-endian stream of 10 bits, V4L2's Y10B",
      "be10" },
  { GRAY16_PACKING_BE12, "A big-endian stream of 12 bits", "be12" },
  { GRAY16_PACKING_FLOAT32, "32-bit floats", "float32" },
  { 0, NULL, NULL },
};

/* How the names of tcamsrc's grey formats and of Bayer formats end. */
static const struct
{
  const gchar *name;
  gboolean is_gray_too;
  const gchar *packing;
} endings[] = {
  { "10", TRUE },
  { "10sp", TRUE, "mono10p" },
  { "10m", TRUE, "raw10" },
  { "10p", TRUE, "mono10packed" },
  { "12", TRUE },
  { "12sp", TRUE, "mono12p" },
  { "12m", TRUE, "raw12" },
  { "12p", TRUE, "mono12packed" },
  { "14" },
  { "16" },
  { "10le" },
  { "12le" },
  { "14le" },
  { "16le" },
  { "10be" },
  { "12be" },
  { "14be" },
  { "16be" },
};

GType
gst_gray16_packing_get_type (void)
{
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstGray16Packing", packings));
  return type;
}

const gchar *
gst_gray16_packing_get_name (Gray16Packing packing)
{
  return packings[packing].value_nick;
}

gboolean
gst_gray16_packing_from_structure (
    const GstStructure *structure, Gray16Packing *packing, GError **error)
{
  const gchar *name = gst_structure_has_field (structure, "packing") ?
      gst_structure_get_string (structure, "packing") :
      "none";

  for (guint i = GRAY16_PACKING_NONE; packings[i].value_nick; i++) {
    *packing = i;
    if (g_strcmp0 (name, packings[i].value_nick) == 0)
      return TRUE;
  }
  return GST_SURFACE_FAIL (error, STREAM, FORMAT,
      "The caps have packing=%.100s, which is none of the values of "
      "gray16import's packing property",
      GST_STR_NULL (name));
}

GstCaps *
gst_gray16_packing_get_foreign_caps (void)
{
  static const gchar *const starts[] = { "GRAY", "bggr", "gbrg", "grbg",
    "rggb" };
  GstCaps *caps = gst_caps_new_empty ();

  for (guint s = 0; s < G_N_ELEMENTS (starts); s++) {
    g_autoptr (GString) text = g_string_new (
        s == 0 ? "video/x-raw" : "video/x-bayer");

    for (guint i = 0; i < G_N_ELEMENTS (endings); i++) {
      if (s > 0 || endings[i].is_gray_too)
        g_string_append_printf (text, "%s%s%s", i == 0 ? ",format={" : ",",
            starts[s], endings[i].name);
    }
    g_string_append_printf (text,
        "},width=[1,%d],height=[1,%d],framerate=" GST_VIDEO_FPS_RANGE,
        GST_SURFACE_MAX_SIZE, GST_SURFACE_MAX_SIZE);
    gst_caps_append (caps, gst_caps_from_string (text->str));
  }
  return caps;
}

GstCaps *
gst_gray16_packing_translate_caps (const GstCaps *caps)
{
  GstCaps *result = gst_caps_copy (caps);
  GstStructure *s = gst_caps_get_structure (result, 0);
  const gchar *format = gst_structure_get_string (s, "format");

  for (guint i = 0; i < G_N_ELEMENTS (endings); i++) {
    const gchar *ending = endings[i].name;

    if (!format || strlen (format) < 4 || !g_str_equal (format + 4, ending))
      continue;

    gst_structure_set_name (s, "video/x-raw");
    gst_structure_set (s, "format", G_TYPE_STRING,
        g_str_has_suffix (ending, "be") ? "GRAY16_BE" : "GRAY16_LE", NULL);
    if (!gst_structure_has_field (s, "sample-bits"))
      gst_structure_set (
          s, "sample-bits", G_TYPE_INT, 10 + ending[1] - '0', NULL);
    if (endings[i].packing)
      gst_structure_set (s, "packing", G_TYPE_STRING, endings[i].packing, NULL);
    break;
  }
  return result;
}

static gint
compare_sizes (gconstpointer a, gconstpointer b)
{
  return (*(const gsize *) a > *(const gsize *) b) -
      (*(const gsize *) a < *(const gsize *) b);
}

static gboolean
refuse_size (const GstGray16Rows *rows, guint height, gsize size, gsize *sizes,
    guint n_sizes, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  qsort (sizes, n_sizes, sizeof *sizes, compare_sizes);
  for (guint i = 0; i < n_sizes; i++) {
    if (i == 0 || sizes[i] != sizes[i - 1])
      g_string_append_printf (list, "%s%zu", i == 0 ? "" : " or ", sizes[i]);
  }
  return GST_SURFACE_FAIL (error, STREAM, FORMAT,
      "The buffer has %zu bytes, but %ux%u pixels with packing=%s take %s; "
      "check "
      "packing and the size, or give the rows' pitch with input-pitch",
      size, rows->width, height, gst_gray16_packing_get_name (rows->packing),
      list->str);
}

/* Tells from the @size of the buffer how far apart the rows of @plane are. */
static gboolean
find_pitch (const GstGray16Rows *rows, const GstSurfacePlaneLayout *carrier,
    gsize size, GstSurfacePlaneLayout *plane, GError **error)
{
  const guint group = gray16_packing_group (rows->packing),
              height = plane->rows;
  const gsize run_on = gray16_packing_span (
      rows->packing, rows->width * height);
  gsize sizes[16];
  guint n_sizes = 0;

  sizes[n_sizes++] = (gsize) height *
      gray16_packing_span (rows->packing, GST_ROUND_UP_N (rows->width, group));
  for (gsize align = 1; align <= MAX_ROW_ALIGN; align *= 2)
    sizes[n_sizes++] = height * GST_ROUND_UP_N (plane->row_bytes, align);
  if (carrier->row_bytes >= plane->row_bytes)
    sizes[n_sizes++] = height * carrier->row_bytes;
  if (carrier->pitch >= plane->row_bytes)
    sizes[n_sizes++] = height * carrier->pitch;

  plane->pitch = size / height;
  for (guint i = 0; i < n_sizes; i++) {
    if (size == sizes[i] ||
        (rows->has_even_rows && size > sizes[i] && size % height == 0))
      return TRUE;
  }

  /* A driver may add a little after the last row. */
  plane->pitch = carrier->pitch;
  if (size / carrier->pitch == height && carrier->pitch >= plane->row_bytes)
    return TRUE;

  *plane = (GstSurfacePlaneLayout){ 0, size, size, 1 };
  sizes[n_sizes++] = run_on;
  return size == run_on ||
      refuse_size (rows, height, size, sizes, n_sizes, error);
}

gboolean
gst_gray16_rows_open (const GstGray16Rows *rows, GstBuffer *buffer,
    GstSurfaceFilter *filter, GstSurfaceFrame *frame, GError **error)
{
  const GstVideoInfo *info = &filter->input.info;
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const gsize size = gst_buffer_get_size (buffer);
  GstSurfacePlaneLayout plane = { meta ? meta->offset[0] : 0,
    meta ? (gsize) meta->stride[0] : rows->pitch,
    gray16_packing_span (rows->packing, rows->width), info->height };
  GstSurfaceLayout carrier;

  gst_surface_layout_init (&carrier, info);
  if (filter->input.kind || gst_surface_kind_import (buffer) ||
      gst_surface_layout_applies_crop (info, buffer)) {
    if (plane.row_bytes > carrier.planes[0].row_bytes)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "%u pixels with packing=%s take %zu bytes, but the rows have %zu; "
          "set width",
          rows->width, gst_gray16_packing_get_name (rows->packing),
          plane.row_bytes, carrier.planes[0].row_bytes);
    return gst_surface_input_open (
        &filter->input, &filter->binding, buffer, frame, error);
  }

  return (meta || plane.pitch ||
             find_pitch (rows, &carrier.planes[0], size, &plane, error)) &&
      gst_surface_frame_open_rows (frame, buffer, &plane,
          meta ? "The video meta" : "input-pitch", error);
}
