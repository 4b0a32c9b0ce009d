/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "sealed.h"

#include "support/harness.h"

#include <gst/video/gstvideofilter.h>

G_DECLARE_FINAL_TYPE (TestSealed, test_sealed, TEST, SEALED, GstVideoFilter)

struct _TestSealed
{
  GstVideoFilter parent;

  GstHarness *h;
};

G_DEFINE_TYPE (TestSealed, test_sealed, GST_TYPE_VIDEO_FILTER);

static const Subject *current;

static gboolean
remove_field (GQuark field, const GValue *value, gpointer structure)
{
  gst_structure_remove_field (structure, g_quark_to_string (field));
  return TRUE;
}

static GstCaps *
caps_with (const gchar *fields)
{
  g_autofree gchar *text = g_strconcat ("video/x-raw,", fields, NULL);

  return gst_caps_from_string (text);
}

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) takes = caps_with (current->takes);
  g_autoptr (GstCaps) gives = caps_with (current->gives);
  g_autoptr (GstCaps) kept = gst_caps_copy (caps);
  g_autoptr (GstCaps) result = NULL;

  for (guint i = 0; i < gst_caps_get_size (kept); i++)
    gst_structure_foreach (gst_caps_get_structure (gives, 0), remove_field,
        gst_caps_get_structure (kept, i));
  result = gst_caps_intersect (kept, direction == GST_PAD_SINK ? gives : takes);
  return filter ?
      gst_caps_intersect_full (filter, result, GST_CAPS_INTERSECT_FIRST) :
      g_steal_pointer (&result);
}

static GstFlowReturn
transform_frame (GstVideoFilter *filter, GstVideoFrame *in, GstVideoFrame *out)
{
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&in->info);
  g_autoptr (TestPicture) picture = test_picture_new_from_buffer (
      in->buffer, caps);
  g_autoptr (GstBuffer) result = NULL;
  GstHarness *h = TEST_SEALED (filter)->h;
  GstVideoFrame frame;

  fail_unless_equals_int (test_harness_push (h, picture, NULL), GST_FLOW_OK);
  result = gst_harness_pull (h);
  fail_unless (
      gst_video_frame_map (&frame, &filter->out_info, result, GST_MAP_READ));
  fail_unless (gst_video_frame_copy (out, &frame));
  gst_video_frame_unmap (&frame);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  test_harness_free (TEST_SEALED (object)->h);
  G_OBJECT_CLASS (test_sealed_parent_class)->finalize (object);
}

static void
test_sealed_class_init (TestSealedClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("video/x-raw");

  gst_element_class_set_static_metadata (element_class, "Sealed subject",
      "Filter/Video", "Runs a chain apart from its neighbours", "The tests");
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (element_class,
      gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_TRANSFORM_CLASS (klass)->transform_caps = transform_caps;
  GST_VIDEO_FILTER_CLASS (klass)->transform_frame = transform_frame;
}

static void
test_sealed_init (TestSealed *self)
{
  self->h = test_harness_new (
      "%s ! capsfilter caps=video/x-raw,%s", current->chain, current->gives);
}

void
sealed_stand_for (const Subject *subject)
{
  current = subject;
  gst_element_register (NULL, "sealed", GST_RANK_NONE, test_sealed_get_type ());
}
