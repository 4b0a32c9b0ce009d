/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcameraformat.h"

#include <gst/surface/memory/gstsurfacesamples.h>

#define BIG_ENDIAN_FLAG (1u << 31)

/* Drivers of mono sensors often call their pixels Bayer, so those come last. */
/* clang-format off */
static const GstCameraFormat formats[] = {
  { "Z16", 16, .is_depth = TRUE }, { "Y16", 16 }, { "Y16-BE", 16 },
  { "Y14", 14 }, { "Y14P", 14, "raw14" },
  { "Y12", 12 }, { "Y12P", 12, "raw12" },
  { "Y10", 10 }, { "Y10P", 10, "raw10" }, { "Y10B", 10, "be10" },

  { "BYR2", 16 }, { "GB16", 16 }, { "GR16", 16 }, { "RG16", 16 },
  { "BG14", 14 }, { "GB14", 14 }, { "GR14", 14 }, { "RG14", 14 },
  { "pBEE", 14, "raw14" }, { "pGEE", 14, "raw14" }, { "pgEE", 14, "raw14" }, { "pREE", 14, "raw14" },
  { "BG12", 12 }, { "GB12", 12 }, { "BA12", 12 }, { "RG12", 12 },
  { "pBCC", 12, "raw12" }, { "pGCC", 12, "raw12" }, { "pgCC", 12, "raw12" }, { "pRCC", 12, "raw12" },
  { "BG10", 10 }, { "GB10", 10 }, { "BA10", 10 }, { "RG10", 10 },
  { "pBAA", 10, "raw10" }, { "pGAA", 10, "raw10" }, { "pgAA", 10, "raw10" }, { "pRAA", 10, "raw10" },
};
/* clang-format on */

const GstCameraFormat *
gst_camera_format_from_name (const gchar *name)
{
  g_autoptr (GString) bare = g_string_new (name);

  g_string_replace (bare, " ", "", 0);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (g_str_equal (formats[i].name, bare->str))
      return &formats[i];
  }
  return NULL;
}

gchar *
gst_camera_fourcc_to_name (guint32 fourcc)
{
  g_autofree gchar *letters = g_strdup_printf (
      "%" GST_FOURCC_FORMAT, GST_FOURCC_ARGS (fourcc & ~BIG_ENDIAN_FLAG));

  return g_strconcat (
      g_strchomp (letters), fourcc & BIG_ENDIAN_FLAG ? "-BE" : "", NULL);
}

GstStructure *
gst_camera_format_to_structure (const GstCameraFormat *format)
{
  GstStructure *s = gst_structure_new ("video/x-raw", "format", G_TYPE_STRING,
      g_str_has_suffix (format->name, "-BE") ? "GRAY16_BE" : "GRAY16_LE", NULL);
  GstSurfaceSamples samples = GST_SURFACE_SAMPLES_INIT;

  samples.bits = format->bits;
  if (format->is_depth)
    samples.invalid = 0;
  gst_surface_samples_to_structure (&samples, s);
  if (format->packing)
    gst_structure_set (s, "packing", G_TYPE_STRING, format->packing, NULL);
  return s;
}
