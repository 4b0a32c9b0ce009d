/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceglcaps.h"

#include <math.h>

#define ALL_FORMATS "{ NV12, NV24, GRAY8, GRAY16_LE, RGBA }"

/* GL memory has NV24 from GStreamer 1.28. */
static const gchar *
get_texture_formats (void)
{
  return strstr (GST_GL_MEMORY_VIDEO_FORMATS_STR, "NV24") ?
      ALL_FORMATS :
      "{ NV12, GRAY8, GRAY16_LE, RGBA }";
}

static GstCaps *
to_gl_memory (const GstStructure *s)
{
  GstCaps *caps = gst_caps_new_full (gst_structure_copy (s), NULL);

  gst_caps_set_features_simple (
      caps, gst_caps_features_from_string (GST_CAPS_FEATURE_MEMORY_GL_MEMORY));
  gst_caps_set_simple (caps, "texture-target", G_TYPE_STRING,
      GST_GL_TEXTURE_TARGET_2D_STR, NULL);
  return caps;
}

GstCaps *
gst_surface_gl_caps_new_template (GstPadDirection pad_direction)
{
  g_autoptr (GstCaps) held = gst_surface_caps_new (get_texture_formats ());
  GstCaps *caps = gst_surface_caps_new (
      pad_direction == GST_PAD_SINK ? ALL_FORMATS : get_texture_formats ());
  GstCaps *textures = to_gl_memory (gst_caps_get_structure (held, 0));
  GstCaps *fields = gst_surface_caps_to_fields (
      gst_caps_merge (gst_caps_copy_nth (caps, 0), gst_caps_copy (textures)));

  return gst_caps_merge (gst_caps_merge (caps, textures), fields);
}

static gboolean
has_gl_memory (const GstCaps *caps, guint index)
{
  return gst_caps_features_contains (
      gst_caps_get_features (caps, index), GST_CAPS_FEATURE_MEMORY_GL_MEMORY);
}

gboolean
gst_surface_gl_caps_has_gl_memory (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 && has_gl_memory (caps, 0);
}

/* Adds to @forms what their structure 0 is on the other side of a conversion
 * between the @from and @to formats. */
static GstCaps *
add_converted (GstCaps *forms, const gchar *from, const gchar *to)
{
  g_autoptr (GstCaps) convertible = gst_surface_caps_new (from);
  g_autoptr (GstCaps) converted = gst_surface_caps_new (to);
  GstStructure *s;

  if (!gst_caps_can_intersect (forms, convertible))
    return forms;

  s = gst_structure_copy (gst_caps_get_structure (forms, 0));
  gst_structure_remove_fields (s, "colorimetry", "chroma-site", NULL);
  gst_structure_set_value (s, "format",
      gst_structure_get_value (
          gst_caps_get_structure (converted, 0), "format"));
  return gst_caps_merge_structure (forms, s);
}

static GstCaps *
add_resized (GstCaps *forms)
{
  for (guint i = 0, n = gst_caps_get_size (forms); i < n; i++) {
    GstStructure *s = gst_structure_copy (gst_caps_get_structure (forms, i));

    gst_structure_remove_fields (
        s, "width", "height", "pixel-aspect-ratio", NULL);
    forms = gst_caps_merge_structure (forms, s);
  }
  return forms;
}

GstCaps *
gst_surface_gl_caps_transform (
    GstPad *pad, const GstCaps *caps, GstSurfaceGLDirection direction)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) possible = gst_surface_gl_caps_new_template (
      GST_PAD_IS_SRC (pad) ? GST_PAD_SINK : GST_PAD_SRC);
  g_autoptr (GstCaps) given = gst_caps_intersect_full (
      (GstCaps *) caps, possible, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) result = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (given); i++) {
    gboolean given_gl = has_gl_memory (given, i);
    gboolean from_gl = given_gl == GST_PAD_IS_SRC (pad);
    g_autoptr (GstCaps) forms = NULL;
    GstCaps *other;

    if (direction ==
        (from_gl ? GST_SURFACE_GL_DIRECTION_TO_GL :
                   GST_SURFACE_GL_DIRECTION_FROM_GL))
      continue;

    forms = gst_caps_new_full (
        gst_structure_copy (gst_caps_get_structure (given, i)), NULL);
    gst_structure_remove_field (
        gst_caps_get_structure (forms, 0), "texture-target");
    forms = GST_PAD_IS_SRC (pad) ?
        add_converted (forms, "{ NV12, NV24 }", "RGBA") :
        add_converted (forms, "RGBA", "{ NV12, NV24 }");
    if (from_gl)
      forms = add_resized (forms);

    other = given_gl ? gst_surface_caps_for_pad (pad, forms) :
                       gst_caps_new_empty ();
    for (guint j = 0; !given_gl && j < gst_caps_get_size (forms); j++)
      gst_caps_append (other, to_gl_memory (gst_caps_get_structure (forms, j)));
    if (gst_caps_features_contains (gst_caps_get_features (given, i),
            GST_CAPS_FEATURE_FORMAT_INTERLACED))
      other = gst_surface_caps_to_fields (other);
    result = gst_caps_merge (result, other);
  }
  return gst_caps_intersect_full (result, template, GST_CAPS_INTERSECT_FIRST);
}

static gint
fixate_side (GstStructure *s, const gchar *side, gdouble wanted)
{
  gint size = 1;

  gst_structure_fixate_field_nearest_int (
      s, side, (gint) CLAMP (wanted + 0.5, 1, GST_SURFACE_MAX_SIZE));
  gst_structure_get_int (s, side, &size);
  return size;
}

/* Fixes the size and pixel aspect ratio of @output so that the picture keeps
 * the shape that it has in @input, as far as @output allows. */
static void
fixate_size (const GstStructure *input, GstStructure *output)
{
  static const gchar par[] = "pixel-aspect-ratio";
  gint in_width = 1, in_height = 1, par_n = 1, par_d = 1;
  gint width, height, out_par_n, out_par_d;
  gboolean width_given = gst_structure_get_int (output, "width", &width);
  gboolean height_given = gst_structure_get_int (output, "height", &height);
  gdouble shape; /* width over height, in output pixels */

  gst_structure_get_int (input, "width", &in_width);
  gst_structure_get_int (input, "height", &in_height);
  gst_structure_get_fraction (input, par, &par_n, &par_d);

  shape = (gdouble) in_width / in_height;
  if (par_n > 0 &&
      gst_structure_get_fraction (output, par, &out_par_n, &out_par_d) &&
      out_par_n > 0)
    shape *= (gdouble) par_n / par_d * out_par_d / out_par_n;

  if (width_given && height_given) {
    if (gst_util_fraction_multiply (par_n, par_d, in_width * height,
            in_height * width, &out_par_n, &out_par_d)) {
      par_n = out_par_n;
      par_d = out_par_d;
    }
  } else {
    g_autoptr (GstStructure) trial = gst_structure_copy (output);

    /* The height stays, unless a limit on either side rules that out. */
    height = fixate_side (trial, "height", in_height);
    width = fixate_side (output, "width", height * shape);
    fixate_side (output, "height",
        fabs (width - height * shape) < 1 ? height : width / shape);
  }

  if (gst_structure_has_field (output, par))
    gst_structure_fixate_field_nearest_fraction (output, par, par_n, par_d);
  else
    gst_structure_set (output, par, GST_TYPE_FRACTION, par_n, par_d, NULL);
}

void
gst_surface_gl_caps_fixate (
    GstSurfaceFilter *filter, const GstStructure *input, GstStructure *output)
{
  g_autoptr (GstCaps) caps = gst_caps_new_full (
      gst_structure_copy (input), NULL);
  g_autofree gchar *colorimetry = NULL;
  GstVideoInfo in;

  /* Fields would need their caps feature to be read. */
  gst_structure_remove_field (
      gst_caps_get_structure (caps, 0), "interlace-mode");
  gst_video_info_from_caps (&in, caps);
  if (!g_str_equal (gst_structure_get_string (output, "format"),
          GST_VIDEO_INFO_NAME (&in))) {
    in.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    in.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  }
  colorimetry = gst_video_colorimetry_to_string (&in.colorimetry);
  /* Always stated, as its default would change with the size. */
  gst_surface_structure_prefer (output, "colorimetry", colorimetry);
  fixate_size (input, output);
}
