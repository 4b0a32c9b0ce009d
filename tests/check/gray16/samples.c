/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The sample-* fields of caps: said once, and honoured from there on. */

#include "scenes.h"

#define SAY "capsfilter caps=video/x-raw,"
#define KERNEL(body)                                                      \
  "surfacekernel source=\"void pixel(image in, image out, int x, int y) " \
  "{" body "}\""

static void
assert_caps_have (GstHarness *h, const gchar *fields)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  g_autofree gchar *text = g_strconcat ("video/x-raw,", fields, NULL);
  g_autoptr (GstCaps) wanted = gst_caps_from_string (text);

  fail_unless (
      gst_caps_is_subset (caps, wanted), "%s", gst_caps_to_string (caps));
}

GST_START_TEST (the_converter_follows_the_caps_unless_its_property_is_set)
{
  static const struct
  {
    const gchar *fields, *properties;
    Window window;
  } cases[] = {
    { "sample-bits=12", "", { 0, 4095 } },
    { "sample-bits=12", "bit-depth=16", { 0, 65535 } },
    { "sample-bits=13,sample-signed=true", "", { -4096, 4095, TRUE } },
    { "sample-signed=true", "signed=false", { 0, 65535 } },
    { "sample-invalid=4095", "bit-depth=12",
        { 0, 4095, .has_invalid = TRUE, .invalid = 4095 } },
    { "sample-invalid=4095", "bit-depth=12 invalid-value=65536", { 0, 4095 } },
  };
  g_autoptr (TestPicture) scene = scene_ramp (67, 41, -4096, 4095);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new (SAY
        "%s ! surfaceupload ! gray16convert %s",
        cases[i].fields, cases[i].properties);
    g_autoptr (TestPicture) out = test_harness_process (h, scene, NULL);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
    g_autofree gchar *text = gst_caps_to_string (caps);

    assert_windowed (out, scene, &cases[i].window);
    fail_if (strstr (text, "sample-"), "%s", text);
  }
}
GST_END_TEST;

GST_START_TEST (the_fields_survive_packing_and_may_be_said_late)
{
  g_autoptr (GstHarness) h = test_harness_new (
      SAY "sample-bits=12,sample-scale=1/64 ! surfaceupload ! " SAY
          "sample-unit=K ! gray16convert mode=pack ! gray16unpack");
  g_autoptr (TestPicture) scene = scene_ramp (67, 41, 0, 4095);
  g_autoptr (TestPicture) out = test_harness_process (h, scene, NULL);

  test_assert_pictures_equal (out, scene);
  assert_caps_have (h, "sample-bits=12,sample-scale=1/64,sample-unit=K");
}
GST_END_TEST;

GST_START_TEST (a_field_that_makes_no_sense_is_named)
{
  static const gchar *const cases[][2] = { { "sample-bits", "17" },
    { "sample-signed", "maybe" }, { "sample-invalid", "0.5" },
    { "sample-scale", "0" }, { "sample-offset", "cold" },
    { "sample-unit", "a-unit-whose-name-goes-on-and-on" } };
  g_autoptr (TestPicture) scene = scene_ramp (8, 8, 0, 4095);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        SAY "%s=%s ! gray16convert", cases[i][0], cases[i][1]);

    fail_if (test_harness_push (h, scene, NULL) == GST_FLOW_OK);
    test_expect_message (
        h->element, GST_MESSAGE_ERROR, cases[i][0], "must be", NULL);
  }
}
GST_END_TEST;

GST_START_TEST (a_kernel_sees_signed_values_and_keeps_holes_apart)
{
  /* Twice the value a quarter of the way to the next pixel. */
  static const gint in[] = { -100, -200, -2000, 40, 2000, -1000, -1000, -1500,
    7 },
                    expected[] = { -250, -400, -2000, 1060, 2047, -2001, -2048,
                      -2048, 14 };
  g_autoptr (GstHarness) h = test_harness_new (
      SAY "sample-bits=12,sample-signed=true,sample-invalid=-2000,"
          "sample-scale=2 ! " KERNEL (
              "if (load(in, 0, x, y) != SURFACE_IN_INVALID) "
              "store(out, 0, sample(in, 0, x + 0.25f, y) * "
              "SURFACE_IN_COUNT_SCALE - 0.125f);") " ! " SAY "sample-scale=1");
  g_autoptr (TestPicture) scene = scene_ramp (G_N_ELEMENTS (in), 1, 0, 1);
  g_autoptr (TestPicture) out = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (in); i++)
    scene_set (scene, i, in[i]);
  out = test_harness_process (h, scene, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (in); i++)
    fail_unless_equals_int (scene_get (out, i, TRUE), expected[i]);
  assert_caps_have (h, "sample-bits=12,sample-invalid=-2000,sample-scale=1");
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (the_converter_follows_the_caps_unless_its_property_is_set),
  TEST (the_fields_survive_packing_and_may_be_said_late),
  TEST (a_field_that_makes_no_sense_is_named),
  TEST_NEEDS (
      a_kernel_sees_signed_values_and_keeps_holes_apart, "on:opencl,cuda"),
};

TEST_MAIN (tests)
