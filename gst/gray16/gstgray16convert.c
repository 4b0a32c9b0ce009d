/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gray16convert
 * @title: gray16convert
 *
 * Turns 16-bit grey video from thermal, depth, medical and machine-vision
 * cameras into frames that encoders and screens take. It has fixed and
 * automatic contrast, false colour, and a lossless packing that gray16unpack
 * reverses.
 *
 * With #GstGray16Convert:post-messages it posts a `gray16-levels` element
 * message for each frame, with the #gint fields `min`, `max`, `window-min` and
 * `window-max` and the #GstClockTime field `timestamp`.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! video/x-raw,format=GRAY16_LE \
 *     ! gray16convert mode=auto colormap=iron ! autovideosink
 * ]|
 */

#include "config.h"

#include "gstgray16elements.h"
#include "gstgray16reporter.h"

GST_DEBUG_CATEGORY_STATIC (gst_gray16_convert_debug);
#define GST_CAT_DEFAULT gst_gray16_convert_debug

#define FULL_RANGE_BT709 "1:3:5:1"
#define FULL_RANGE_GRAY "1:4:0:0"

struct _GstGray16Convert
{
  GstSurfaceFilter parent;

  GstGray16Settings properties; /* under the object lock */

  /* The streaming thread's. */
  GstGray16Settings
      wanted; /* the properties, as the current frame found them */
  GstGray16Settings working; /* the last that made sense, if has_working */
  gboolean has_working;
  gboolean complained;
  GstGray16Mapper *mapper;
  GstGray16Reporter *reporter;
};

#define parent_class gst_gray16_convert_parent_class
G_DEFINE_TYPE (GstGray16Convert, gst_gray16_convert, GST_TYPE_SURFACE_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    gray16convert, "gray16convert", GST_RANK_NONE, GST_TYPE_GRAY16_CONVERT);

static void
read_properties (GstGray16Convert *self)
{
  GST_OBJECT_LOCK (self);
  self->wanted = self->properties;
  GST_OBJECT_UNLOCK (self);

  g_atomic_int_set (&self->parent.input.pitch, self->wanted.input_pitch);
}

static const gchar *
default_colorimetry (const GstGray16Settings *settings, GstVideoFormat format)
{
  if (format == GST_VIDEO_FORMAT_GRAY8)
    return FULL_RANGE_GRAY;
  if (format == GST_VIDEO_FORMAT_RGBA)
    return GST_VIDEO_COLORIMETRY_SRGB;
  return settings->mode == GST_GRAY16_MODE_PACK ? FULL_RANGE_BT709 :
                                                  GST_VIDEO_COLORIMETRY_BT709;
}

static gboolean
suits (
    const GstGray16Settings *settings, GstVideoFormat format, const gchar *name)
{
  GstVideoColorimetry colorimetry;

  return gst_video_colorimetry_from_string (&colorimetry, name) &&
      gst_gray16_settings_check_output (
          settings, format, colorimetry.range, NULL);
}

static gboolean
gst_gray16_convert_fixate (GstSurfaceFilter *filter, const GstStructure *input,
    GstStructure *candidate)
{
  const GstGray16Settings *settings = &GST_GRAY16_CONVERT (filter)->wanted;
  GstVideoFormat format = gst_video_format_from_string (
      gst_structure_get_string (candidate, "format"));
  const GValue *choices = gst_structure_get_value (candidate, "colorimetry");
  g_autofree gchar *fallback = NULL;

  for (guint i = 0; choices && GST_VALUE_HOLDS_LIST (choices) &&
       i < gst_value_list_get_size (choices) && !fallback;
       i++) {
    const GValue *choice = gst_value_list_get_value (choices, i);

    if (G_VALUE_HOLDS_STRING (choice) &&
        suits (settings, format, g_value_get_string (choice)))
      fallback = g_value_dup_string (choice);
  }

  gst_surface_structure_prefer (
      candidate, "colorimetry", default_colorimetry (settings, format));
  if (fallback &&
      g_strcmp0 (gst_structure_get_string (candidate, "colorimetry"),
          default_colorimetry (settings, format)) != 0)
    gst_structure_set (candidate, "colorimetry", G_TYPE_STRING, fallback, NULL);

  /* Subsampled chroma is the mean of its block, and so lies in the middle. */
  if (gst_video_format_get_info (format)->w_sub[1] > 0)
    gst_surface_structure_prefer (candidate, "chroma-site", "jpeg");

  return suits (
      settings, format, gst_structure_get_string (candidate, "colorimetry"));
}

static gboolean
check (
    GstGray16Convert *self, const GstGray16Settings *settings, GError **error)
{
  const GstVideoInfo *out = &self->parent.output.info;

  return gst_gray16_settings_check_output (settings,
             GST_VIDEO_INFO_FORMAT (out), out->colorimetry.range, error) &&
      gst_gray16_settings_check_input (
          settings, &self->parent.input.info, error);
}

/* Settings that contradict are an error at the start. Later they are a warning,
 * and the last good ones stay: an application can set only one at a time. */
static gboolean
adopt_settings (GstGray16Convert *self, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (check (self, &self->wanted, &problem)) {
    self->working = self->wanted;
    self->has_working = TRUE;
    self->complained = FALSE;
  } else if (!self->has_working || !check (self, &self->working, NULL)) {
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  } else if (!self->complained) {
    g_prefix_error (&problem, "Keeping the previous settings: ");
    GST_SURFACE_POST (self, GST_MESSAGE_WARNING, problem);
    self->complained = TRUE;
  }
  return TRUE;
}

static gboolean
gst_gray16_convert_configure (GstSurfaceFilter *filter, GError **error)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (filter);

  gst_gray16_reporter_drain (self->reporter);
  g_clear_pointer (&self->mapper, gst_gray16_mapper_free);
  self->mapper = gst_gray16_mapper_new (
      filter->binding.device, &filter->input.info, &filter->output.info);
  return adopt_settings (self, error);
}

static gboolean
gst_gray16_convert_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (filter);

  return adopt_settings (self, error) &&
      gst_gray16_mapper_convert (
          self->mapper, &self->working, in, out, error) &&
      gst_gray16_reporter_add (self->reporter, self->mapper,
          filter->binding.device, &self->working, in, error);
}

static void
gst_gray16_convert_before_transform (GstBaseTransform *trans, GstBuffer *buffer)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (trans);
  gboolean packed = self->wanted.mode == GST_GRAY16_MODE_PACK;
  gboolean had_color = gst_gray16_settings_has_color (&self->wanted);

  GST_BASE_TRANSFORM_CLASS (parent_class)->before_transform (trans, buffer);
  read_properties (self);

  if (packed != (self->wanted.mode == GST_GRAY16_MODE_PACK) ||
      (had_color != gst_gray16_settings_has_color (&self->wanted) &&
          !check (self, &self->wanted, NULL))) {
    GST_DEBUG_OBJECT (self, "the new settings may need other caps");
    gst_base_transform_reconfigure_src (trans);
  }
}

static gboolean
gst_gray16_convert_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (trans);

  if (GST_EVENT_TYPE (event) == GST_EVENT_CAPS)
    read_properties (self);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_EOS)
    gst_gray16_reporter_drain (self->reporter);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP && self->mapper)
    gst_gray16_mapper_restart (self->mapper);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (trans, event);
}

static gboolean
gst_gray16_convert_start (GstBaseTransform *trans)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (trans);

  self->reporter = gst_gray16_reporter_new (GST_ELEMENT (self));
  self->has_working = FALSE;
  return TRUE;
}

static gboolean
gst_gray16_convert_stop (GstBaseTransform *trans)
{
  GstGray16Convert *self = GST_GRAY16_CONVERT (trans);

  g_clear_pointer (&self->reporter, gst_gray16_reporter_free);
  g_clear_pointer (&self->mapper, gst_gray16_mapper_free);
  return TRUE;
}

static void
gst_gray16_convert_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  gst_gray16_settings_set (&GST_GRAY16_CONVERT (object)->properties, id, value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_gray16_convert_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  gst_gray16_settings_get (&GST_GRAY16_CONVERT (object)->properties, id, value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_gray16_convert_class_init (GstGray16ConvertClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *trans_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstSurfaceFilterClass *filter_class = GST_SURFACE_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (
      gst_gray16_convert_debug, "gray16convert", 0, "16-bit grey converter");

  object_class->set_property = gst_gray16_convert_set_property;
  object_class->get_property = gst_gray16_convert_get_property;
  gst_gray16_settings_install (object_class);

  gst_element_class_set_static_metadata (element_class, "16-bit grey converter",
      "Filter/Converter/Video",
      "Maps 16-bit grey video to YUV, grey or RGBA, with contrast and false "
      "colour",
      GST_SURFACE_AUTHOR);
  gst_surface_add_pad_template (element_class, "sink", GST_PAD_SINK,
      GST_PAD_ALWAYS, "{ GRAY16_LE, GRAY16_BE }");
  gst_surface_add_pad_template (element_class, "src", GST_PAD_SRC,
      GST_PAD_ALWAYS,
      "{ NV24, NV12, I420, Y444, GRAY8, RGBA, P010_10LE, Y444_16LE }");

  trans_class->start = gst_gray16_convert_start;
  trans_class->stop = gst_gray16_convert_stop;
  trans_class->sink_event = gst_gray16_convert_sink_event;
  trans_class->before_transform = gst_gray16_convert_before_transform;

  filter_class->changes_format = TRUE;
  filter_class->fixate = gst_gray16_convert_fixate;
  filter_class->configure = gst_gray16_convert_configure;
  filter_class->process = gst_gray16_convert_process;
}

static void
gst_gray16_convert_init (GstGray16Convert *self)
{
}
