/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The launch lines for particular cameras in docs/recipes.md. No camera runs: a
 * frame of the kind that each gives stands in for its source. */

#include "scenes.h"

#include <gmodule.h>
#include <gst/app/app.h>
#include <gst/surface/memory/gstsurfacesamples.h>

/* The recipe under @heading, from @source to two appsinks: "samples" after
 * gray16import, and "picture" for the screen. */
static GstElement *
load_recipe (const gchar *heading, const gchar *source)
{
  g_autofree gchar *path = g_build_filename (
      g_getenv ("SURFACE_DOCS"), "recipes.md", NULL);
  g_autofree gchar *pattern = g_strdup_printf (
      "### %s.*?gst-launch-1.0 [^!]*(.*?)! (gray16convert.*?) autovideosink",
      heading);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree gchar *docs = NULL, *front = NULL, *back = NULL;

  fail_unless (g_file_get_contents (path, &docs, NULL, NULL));
  fail_unless (
      g_regex_match (regex, g_strdelimit (docs, "\\\n", ' '), 0, &match), "%s",
      heading);
  front = g_match_info_fetch (match, 1);
  back = g_match_info_fetch (match, 2);
  return test_pipeline_new (
      "%s %s ! tee name=t ! appsink name=samples sync=false async=false "
      "t. ! %s appsink name=picture sync=false async=false "
      "caps=video/x-raw,format=RGBA",
      source, front, back);
}

static void
assert_shows_something (GstElement *pipeline, const TestPicture *samples)
{
  g_autoptr (TestPicture) picture = test_pipeline_pull (pipeline, "picture");
  guint low = 255, high = 0;

  fail_unless (picture->info.width == samples->info.width &&
      picture->info.height == samples->info.height);
  for (gsize i = 1; i < picture->size; i += 4) {
    low = MIN (low, picture->planes[0][i]);
    high = MAX (high, picture->planes[0][i]);
  }
  fail_unless (high - low > 200, "green spans %u to %u", low, high);
  test_expect_no_message (pipeline, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
}

GST_START_TEST (each_recipe_gives_the_cameras_readings_and_a_picture)
{
  static const struct
  {
    const gchar *heading, *format;
    gint width, height, first_row, rows, shift, low, high;
    gdouble lowest; /* what @low stands for */
    const gchar *unit;
  } cameras[] = {
    { "RealSense", "GRAY16_LE,sample-invalid=0", 424, 240, 0, 240, 0, 300, 4000,
        0.3, "m" },
    { "InfiRay", "YUY2", 256, 384, 192, 192, 0, 18752, 19900, 19.85, "°C" },
    { "Lepton", "GRAY16_LE", 160, 122, 0, 120, 0, 29315, 31000, 20, "°C" },
    { "Boson", "GRAY16_LE", 640, 514, 2, 512, 0, 21000, 22000, 21000, "" },
    { "A MIPI", "GRAY16_LE,sample-bits=10", 320, 200, 0, 200, 6, 0, 1023, 0,
        "" },
  };
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint c = 0; c < G_N_ELEMENTS (cameras); c++) {
    const gint width = cameras[c].width, shift = cameras[c].shift;
    g_autofree gchar *source = g_strdup_printf (
        "appsrc name=camera format=time "
        "caps=video/x-raw,format=%s,width=%d,height=%d,framerate=25/1",
        cameras[c].format, width, cameras[c].height);
    g_autoptr (TestPipeline) pipeline = load_recipe (
        cameras[c].heading, source);
    g_autoptr (TestPicture) scene = scene_ramp (
        width, cameras[c].rows, cameras[c].low, cameras[c].high);
    g_autoptr (TestPicture) frame = scene_noise (
        width, cameras[c].height, 0, 65535, c);
    g_autoptr (TestPicture) out = NULL;
    g_autoptr (GstCaps) caps = NULL;
    GstSurfaceSamples samples;

    for (guint i = 0; i < scene_count (scene); i++) {
      const gint v = scene_get (scene, i, FALSE);

      scene_set (frame, cameras[c].first_row * width + i,
          v << shift | v >> (16 - 2 * shift));
    }
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    gst_app_src_push_buffer (GST_APP_SRC (test_child (pipeline, "camera")),
        gst_buffer_new_memdup (frame->planes[0], frame->size));
    out = test_pipeline_pull (pipeline, "samples");
    test_assert_pictures_equal (out, scene);
    assert_shows_something (pipeline, out);

    caps = gst_pad_get_current_caps (
        GST_BASE_SINK_PAD (test_child (pipeline, "samples")));
    gst_surface_samples_from_structure (
        &samples, gst_caps_get_structure (caps, 0), NULL);
    fail_unless (
        G_APPROX_VALUE (cameras[c].low * samples.scale + samples.offset,
            cameras[c].lowest, 1e-6));
    fail_unless_equals_string (samples.unit, cameras[c].unit);
  }
}
GST_END_TEST;

static void
call_aravis (const gchar *function, const gchar *interface)
{
  GModule *library = g_module_open ("libaravis-0.8.so.0", 0);
  void (*call) (const gchar *) = NULL;

  fail_unless (
      library && g_module_symbol (library, function, (gpointer *) &call));
  call (interface);
}

GST_START_TEST (the_genicam_recipe_shows_the_fake_camera_of_aravis)
{
  g_autoptr (TestPipeline) pipeline = NULL;
  g_autoptr (TestPicture) out = NULL;

  /* So that it looks for no real camera, on the network or on USB. */
  call_aravis ("arv_disable_interface", "GigEVision");
  call_aravis ("arv_disable_interface", "USB3Vision");
  call_aravis ("arv_enable_interface", "Fake");

  pipeline = load_recipe (
      "GenICam", "aravissrc camera-name=Fake_1 num-buffers=1");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  out = test_pipeline_pull (pipeline, "samples");
  fail_unless (out->info.width == 512 && out->info.height == 512);
  assert_shows_something (pipeline, out);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (each_recipe_gives_the_cameras_readings_and_a_picture),
  TEST_NEEDS (the_genicam_recipe_shows_the_fake_camera_of_aravis,
      "on:cpu element:aravissrc"),
};

TEST_MAIN (tests)
