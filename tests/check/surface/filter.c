/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the base class and the layouts offer to new filters. */

#include "support/frames.h"
#include "support/lazydevice.h"

#include <gst/surface/element/gstsurfacefilter.h>
#include <gst/surface/memory/gstsurfacememory.h>
#include <gst/surface/memory/gstsurfacepool.h>

#define WIDTH 67
#define HEIGHT 5
#define PROBLEMS (GST_MESSAGE_WARNING | GST_MESSAGE_ERROR)

/* testrecall shows its "still", a flat image filled on the host with the number
 * in that string, or else the previous frame. It can also be bypassed. */
typedef struct
{
  const gchar *still;
  gboolean bypass;
} Settings;

typedef struct
{
  gboolean has_previous;
} State;

enum
{
  STILL,
  PREVIOUS
};

static guint n_stills, n_inspected;

GST_SURFACE_FILTER_DEFINE (TestRecall, test_recall, testrecall);

static gboolean
test_recall_prepare (GstSurfaceFilter *filter, GError **error)
{
  static guint64 shown;
  const Settings *settings = filter->settings;
  const GstSurfacePlane *image = &filter->images[STILL];
  guint64 level;
  guint8 *data;

  if (!settings->still)
    return TRUE;
  if (!g_ascii_string_to_unsigned (settings->still, 10, 0, 255, &level, error))
    return FALSE;
  if (image->surface && level == shown)
    return TRUE;

  gst_surface_filter_make_image (filter, STILL, WIDTH, HEIGHT);
  data = gst_surface_plane_access_host (image, GST_SURFACE_ACCESS_WRITE, error);
  for (guint y = 0; y < HEIGHT; y++)
    memset (data + y * image->pitch, (gint) level, WIDTH);
  shown = level;
  n_stills++;
  return TRUE;
}

static gboolean
test_recall_passes (GstSurfaceFilter *filter, const GstSurfaceFrame *in)
{
  return ((const Settings *) filter->settings)->bypass;
}

static gboolean
test_recall_inspect (
    GstSurfaceFilter *filter, const GstSurfaceFrame *frame, GError **error)
{
  n_inspected++;
  return TRUE;
}

static gboolean
test_recall_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const Settings *settings = filter->settings;
  const GstSurfacePlane *previous = &filter->images[PREVIOUS];
  State *state = filter->state;

  if (settings->still) {
    fail_unless (gst_surface_get_device (filter->images[STILL].surface) ==
        filter->binding.device);
    return gst_surface_plane_copy (out->planes, &filter->images[STILL], error);
  }

  if (!state->has_previous) {
    gst_surface_filter_make_image (filter, PREVIOUS, WIDTH, HEIGHT);
    state->has_previous = TRUE;
  }
  return gst_surface_plane_copy (out->planes, previous, error) &&
      gst_surface_plane_copy (previous, in->planes, error);
}

static void
test_recall_class_init (GstSurfaceFilterClass *klass)
{
  const GstSurfaceSetting rows[] = {
    { offsetof (Settings, still),
        g_param_spec_string ("still", NULL, NULL, NULL, G_PARAM_READWRITE) },
    { offsetof (Settings, bypass),
        g_param_spec_boolean ("bypass", NULL, NULL, FALSE, G_PARAM_READWRITE) },
  };

  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Recall", "Filter", "For tests", "Nobody");
  gst_surface_filter_class_set_formats (klass, "GRAY8", "GRAY8");
  gst_surface_filter_class_set_settings (
      klass, rows, G_N_ELEMENTS (rows), sizeof (Settings));
  klass->state_size = sizeof (State);
  klass->prepare = test_recall_prepare;
  klass->passes = test_recall_passes;
  klass->inspect = test_recall_inspect;
  klass->process = test_recall_process;
}

static GstHarness *
recall_new (const gchar *settings)
{
  GST_ELEMENT_REGISTER (testrecall, NULL);
  n_stills = n_inspected = 0;
  return test_harness_new ("testrecall name=r %s", settings);
}

static TestPicture *
flat_new (guint level)
{
  TestPicture *picture = test_picture_new (
      GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);

  test_picture_fill (picture, 0, level);
  return picture;
}

static void
assert_gives (GstHarness *h, guint level, guint expected)
{
  g_autoptr (TestPicture) in = flat_new (level);
  g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

  test_assert_component_is (out, 0, expected);
}

GST_START_TEST (state_lasts_until_a_flush_or_new_caps)
{
  g_autoptr (GstHarness) h = recall_new ("");
  GstSegment segment;

  assert_gives (h, 1, 0);
  assert_gives (h, 2, 1);
  assert_gives (h, 3, 2);

  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (h, gst_event_new_flush_start ());
  gst_harness_push_event (h, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (h, gst_event_new_segment (&segment));
  assert_gives (h, 4, 0);
  assert_gives (h, 5, 4);

  gst_harness_set_src_caps_str (
      h, "video/x-raw,format=GRAY8,width=8,height=8,framerate=1/1");
  assert_gives (h, 6, 0);
}
GST_END_TEST;

GST_START_TEST (a_setting_that_cannot_be_applied_leaves_the_last_good_one)
{
  g_autoptr (GstHarness) h = recall_new ("still=10");
  GstElement *recall = test_child (h->element, "r");
  g_autofree gchar *still = NULL;

  assert_gives (h, 1, 10);
  g_object_set (recall, "still", "dark", NULL);
  assert_gives (h, 1, 10);
  g_object_set (recall, "still", "darker", NULL);
  assert_gives (h, 1, 10);
  test_expect_message (
      h->element, GST_MESSAGE_WARNING, "previous settings", "dark", NULL);
  test_expect_no_message (h->element, PROBLEMS);
  g_object_get (recall, "still", &still, NULL);
  fail_unless_equals_string (still, "darker");

  g_object_set (recall, "still", "20", NULL);
  assert_gives (h, 1, 20);
}
GST_END_TEST;

GST_START_TEST (a_setting_that_cannot_be_applied_at_the_start_is_an_error)
{
  g_autoptr (GstHarness) h = recall_new ("still=dark");
  g_autoptr (TestPicture) in = flat_new (1);

  fail_if (test_harness_push (h, in, NULL) == GST_FLOW_OK);
  test_expect_message (h->element, GST_MESSAGE_ERROR, "dark", NULL);
}
GST_END_TEST;

GST_START_TEST (an_image_moves_with_the_filter_to_another_device)
{
  g_autoptr (GstHarness) h = recall_new ("backend=auto still=10");
  GstSurfaceFilter *recall = GST_SURFACE_FILTER (test_child (h->element, "r"));
  g_autoptr (GstSurfaceDevice) device = test_lazy_device_new ();
  g_autoptr (GstSurface) surface = NULL;
  g_autoptr (TestPicture) in = flat_new (1);
  g_autoptr (TestPicture) out = NULL;
  GstSurfaceLayout layout;

  assert_gives (h, 1, 10);

  gst_surface_layout_init (&layout, &in->info);
  surface = gst_surface_new (
      &(GstSurfaceParams){ .device = device, .layout = &layout });
  fail_unless (gst_surface_prefetch (surface, 0, NULL));
  gst_harness_push (h, gst_surface_buffer_new (surface, NULL));
  out = test_harness_pull (h);

  fail_unless (recall->binding.device == device);
  test_assert_component_is (out, 0, 10);
  fail_unless_equals_int (n_stills, 1);
}
GST_END_TEST;

GST_START_TEST (a_frame_passes_with_no_copy_unless_the_peer_needs_one)
{
  g_autoptr (TestPicture) in = flat_new (7);

  for (guint meta = 0; meta < 2; meta++) {
    g_autoptr (GstHarness) h = recall_new ("bypass=true");
    g_autoptr (GstBuffer) padded = test_picture_to_buffer (
        in, &(TestPacking){ .pitches = { 100 } });
    g_autoptr (GstBuffer) out = NULL;
    g_autoptr (TestPicture) seen = NULL;

    if (meta)
      test_harness_allow_video_meta (h);
    test_harness_set_caps_for (h, in);
    out = gst_harness_push_and_pull (h, gst_buffer_ref (padded));
    seen = test_harness_read (h, out);

    test_assert_pictures_equal (seen, in);
    fail_unless_equals_int (out == padded, meta);
    fail_unless_equals_int (n_inspected, 1);
  }
}
GST_END_TEST;

GST_START_TEST (packed_rows_and_tensors_have_layouts_and_pools)
{
  static const struct
  {
    GstSurfaceFormat format;
    gsize row_bytes;
  } cases[] = {
    { { 1, { { .bits = 12 } } }, 101 },
    { { 1, { { .bits = 10, .group = 4 } } }, 85 },
    { { 1, { { .bits = 3 * 16 } } }, 402 },
    { { 3, { { .bits = 32 }, { .bits = 32 }, { .bits = 32 } } }, 268 },
  };
  g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_autoptr (GstCaps) caps = gst_caps_new_empty_simple ("other/tensors");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    guint last = cases[i].format.n_planes - 1;
    gsize plane_size = cases[i].row_bytes * HEIGHT;
    g_autoptr (GstBufferPool) pool = NULL;
    g_autoptr (GstBuffer) buffer = NULL;
    GstSurfaceLayout layout;
    GstStructure *config;

    gst_surface_layout_init_with_format (
        &layout, &cases[i].format, WIDTH, HEIGHT, NULL);
    fail_unless_equals_int (layout.planes[last].pitch, cases[i].row_bytes);
    fail_unless_equals_int (layout.planes[last].offset, last * plane_size);

    pool = gst_surface_pool_new (
        &(GstSurfacePoolParams){ .device = device, .layout = &layout });
    config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_set_params (config, caps, 0, 0, 0);
    fail_unless (gst_buffer_pool_set_config (pool, config) &&
        gst_buffer_pool_set_active (pool, TRUE));
    gst_buffer_pool_acquire_buffer (pool, &buffer, NULL);
    fail_unless_equals_int (
        gst_buffer_get_size (buffer), (last + 1) * plane_size);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (state_lasts_until_a_flush_or_new_caps),
  TEST (a_setting_that_cannot_be_applied_leaves_the_last_good_one),
  TEST (a_setting_that_cannot_be_applied_at_the_start_is_an_error),
  TEST_NEEDS (an_image_moves_with_the_filter_to_another_device, "on:cpu"),
  TEST (a_frame_passes_with_no_copy_unless_the_peer_needs_one),
  TEST (packed_rows_and_tensors_have_layouts_and_pools),
};

TEST_MAIN (tests)
