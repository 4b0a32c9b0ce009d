/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* gray16import, on frames that are packed here, bit by bit, from the formats'
 * specifications. */

#include "scenes.h"
#include "support/frames.h"

#include <gst/surface/memory/gstsurfacesamples.h>
#include <math.h>

typedef enum
{
  LITTLE,
  BIG,
  MIPI,
  GIGE
} Family;

typedef struct
{
  const gchar *name;
  Family family;
  guint depth, group, group_bytes;
  const gchar *tcam_format;
  /* Worked out by hand: the first four of the samples below, at that depth. */
  guint8 bytes[8];
} Packing;

static const guint16 known[][4] = { [10] = { 0x2a5, 0x13e, 0x3c3, 0x058 },
  [12] = { 0xabc, 0x123, 0xdef, 0x456 },
  [14] = { 0x2abc, 0x1123, 0x3def, 0x0456 },
  [16] = { 0xabcd, 0x0123, 0xfedc, 0x4567 } };

/* From Linux's pixfmt-yuv-luma.rst and pixfmt-srggb14p.rst, GenICam's PFNC, and
 * GigE Vision. */
static const Packing packings[] = {
  { "none", LITTLE, 16, 1, 2, NULL,
      { 0xcd, 0xab, 0x23, 0x01, 0xdc, 0xfe, 0x67, 0x45 } },
  { "mono10p", LITTLE, 10, 4, 5, "GRAY10sp", { 0xa5, 0xfa, 0x34, 0x3c, 0x16 } },
  { "mono12p", LITTLE, 12, 2, 3, "GRAY12sp",
      { 0xbc, 0x3a, 0x12, 0xef, 0x6d, 0x45 } },
  { "mono10packed", GIGE, 10, 2, 3, "GRAY10p",
      { 0xa9, 0x21, 0x4f, 0xf0, 0x03, 0x16 } },
  { "mono12packed", GIGE, 12, 2, 3, "GRAY12p",
      { 0xab, 0x3c, 0x12, 0xde, 0x6f, 0x45 } },
  { "raw10", MIPI, 10, 4, 5, "GRAY10m", { 0xa9, 0x4f, 0xf0, 0x16, 0x39 } },
  { "raw12", MIPI, 12, 2, 3, "GRAY12m",
      { 0xab, 0x12, 0x3c, 0xde, 0x45, 0x6f } },
  { "raw14", MIPI, 14, 4, 7, NULL,
      { 0xaa, 0x44, 0xf7, 0x11, 0xfc, 0xf8, 0x5a } },
  { "be10", BIG, 10, 4, 5, NULL, { 0xa9, 0x53, 0xef, 0x0c, 0x58 } },
  { "be12", BIG, 12, 2, 3, NULL, { 0xab, 0xc1, 0x23, 0xde, 0xf4, 0x56 } },
};

/* Where bit @b of pixel @i goes: 8 times the byte, plus the bit in that. */
static gsize
place_bit (const Packing *p, gsize i, guint b)
{
  const gsize start = i / p->group * p->group_bytes * 8, k = i % p->group,
              low = p->depth - 8;

  if (p->family == LITTLE)
    return i * p->depth + b;
  if (p->family == BIG)
    return (i * p->depth + p->depth - 1 - b) ^ 7;
  if (p->family == MIPI)
    return start +
        (b >= low ? 8 * k + b - low : 8 * (gsize) p->group + k * low + b);
  return start + (b >= low ? 16 * k + b - low : 8 + 4 * k + b);
}

static gsize
count_bytes (const Packing *p, gsize pixels)
{
  return p->family == MIPI ?
      (pixels + p->group - 1) / p->group * p->group_bytes :
      (pixels * p->group_bytes + p->group - 1) / p->group;
}

/* With a @pitch of 0, pixels run on from row to row. Spare bits are ones. */
static GstBuffer *
pack (const Packing *p, const TestPicture *scene, gsize offset, gsize pitch,
    gsize size)
{
  guint8 *data = memset (g_malloc (size), 0xff, size);
  const guint width = scene->info.width;

  for (guint i = 0; i < scene_count (scene); i++) {
    const guint value = scene_get (scene, i, FALSE);

    for (guint b = 0; b < p->depth; b++) {
      gsize bit = place_bit (p, pitch ? i % width : i, b);

      data[offset + i / width * pitch + bit / 8] ^= (~value >> b & 1)
          << bit % 8;
    }
  }
  return gst_buffer_new_wrapped (data, size);
}

static void
set_caps (GstHarness *h, const gchar *format, guint width, guint height)
{
  g_autofree gchar *text = g_strdup_printf (
      "video/x-%s,format=%s,width=%u,height=%u,framerate=30/1",
      g_ascii_islower (*format) ? "bayer" : "raw", format, width, height);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstSegment segment;

  gst_pad_push_event (h->srcpad, gst_event_new_caps (caps));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_pad_push_event (h->srcpad, gst_event_new_segment (&segment));
}

static TestPicture *
import (GstHarness *h, GstBuffer *buffer)
{
  GstFlowReturn ret = gst_harness_push (h, buffer);

  test_expect_no_message (h->element, GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);
  fail_unless_equals_int (ret, GST_FLOW_OK);
  return test_harness_pull (h);
}

static GstSurfaceSamples
get_samples (GstHarness *h)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (h->sinkpad);
  GstSurfaceSamples samples;

  fail_if (
      gst_structure_has_field (gst_caps_get_structure (caps, 0), "packing"));
  fail_unless (gst_surface_samples_from_structure (
      &samples, gst_caps_get_structure (caps, 0), NULL));
  return samples;
}

static void
assert_cropped (const TestPicture *out, const TestPicture *scene,
    GstVideoRectangle area, const gchar *what)
{
  fail_unless (
      out->info.width == area.w && out->info.height == area.h, "%s", what);
  for (gint i = 0; i < area.w * area.h; i++) {
    const gint wanted = scene_get (scene,
        (area.y + i / area.w) * scene->info.width + area.x + i % area.w, FALSE);

    if (scene_get (out, i, FALSE) != wanted)
      fail ("%s: %d,%d is %#x, not %#x", what, i % area.w, i / area.w,
          scene_get (out, i, FALSE), wanted);
  }
}

GST_START_TEST (each_packing_gives_what_its_specification_says)
{
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint i = 0; i < 3 * G_N_ELEMENTS (packings); i++) {
    const Packing *p = &packings[i / 3];
    const gsize size = count_bytes (p, 4);
    g_autofree gchar *said = g_strconcat ("GRAY16_LE,packing=", p->name, NULL);
    const gchar *formats[] = { "GRAY8", said, p->tcam_format };
    g_autoptr (GstHarness) h = test_harness_new (
        "gray16import packing=%s", i % 3 ? "auto" : p->name);
    g_autoptr (TestPicture) out = NULL;

    if (!formats[i % 3])
      continue;
    set_caps (h, formats[i % 3], i % 3 ? 4 : size, 1);
    out = import (h, gst_buffer_new_memdup (p->bytes, size));
    fail_unless (
        out->size == 8 && memcmp (out->planes[0], known[p->depth], 8) == 0,
        "%s", p->name);
    fail_unless_equals_int (get_samples (h).bits, p->depth);
  }
}
GST_END_TEST;

typedef enum
{
  TIGHT,
  ALIGNED,
  RUNS_ON,
  BY_PROPERTY,
  BY_META,
  N_LAYOUTS
} Layout;

static void
try_random_frame (
    GstHarness *h, const Packing *p, Layout layout, GRand *rand, guint32 seed)
{
  const gint width = g_rand_int_range (
                 rand, 1, g_rand_boolean (rand) ? 40 : 600),
             height = g_rand_int_range (rand, layout == RUNS_ON ? 8 : 1, 12);
  const gboolean crops = g_rand_boolean (rand);
  const gsize row = count_bytes (p, width),
              offset = layout == BY_META ? g_rand_int_range (rand, 0, 9) : 0;
  const gsize align = 4u << g_rand_int_range (rand, 0, 6);
  const gsize pitches[] = { row, GST_ROUND_UP_N (row, align), 0,
    row + g_rand_int_range (rand, 0, 9), row + g_rand_int_range (rand, 0, 9) };
  const gsize pitch = pitches[layout],
              size = layout == RUNS_ON ?
      count_bytes (p, (gsize) width * height) :
      offset + pitch * (height - 1) + (layout >= BY_PROPERTY ? row : pitch);
  g_autoptr (TestPicture) scene = scene_noise (
      width, height, 0, (1 << p->depth) - 1, g_rand_int (rand));
  g_autoptr (TestPicture) out = NULL;
  g_autofree gchar *what = NULL;
  GstBuffer *buffer = pack (p, scene, offset, pitch, size);
  GstVideoRectangle area = { 0, 0, width, height };

  if (crops) {
    area.x = g_rand_int_range (rand, 0, MIN (width, 20));
    area.y = g_rand_int_range (rand, 0, height);
    area.w = g_rand_int_range (rand, 1, width - area.x + 1);
    area.h = g_rand_int_range (rand, 1, height - area.y + 1);
  }
  if (layout == BY_META)
    gst_buffer_add_video_meta_full (buffer, 0, GST_VIDEO_FORMAT_GRAY16_LE,
        width, height, 1, (gsize[4]){ offset }, (gint[4]){ (gint) pitch });
  g_object_set (test_child (h->element, "i"), "crop-left", area.x, "crop-top",
      area.y, "crop-right", width - area.x - area.w, "crop-bottom",
      height - area.y - area.h, "input-pitch",
      layout == BY_PROPERTY ? (guint) pitch : 0, NULL);
  what = g_strdup_printf (
      "seed %u: %s %dx%d in layout %d, pitch %zu, from %d,%d", seed, p->name,
      width, height, layout, pitch, area.x, area.y);

  set_caps (h, "GRAY16_LE", width, height);
  out = import (h, buffer);
  assert_cropped (out, scene, area, what);
}

/* Buffers end with their last pixel, so that ASan sees any read beyond. */
GST_START_TEST (any_size_pitch_and_crop_is_exact)
{
  const gchar *text = g_getenv ("SURFACE_TEST_SEED");
  const guint32 seed = text ? strtoul (text, NULL, 10) : 1;
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint i = 0; i < G_N_ELEMENTS (packings); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "gray16import name=i packing=%s", packings[i].name);

    if (g_rand_boolean (rand))
      test_harness_allow_video_meta (h);
    for (guint round = 0;
         round < (test_backend_is ("cpu") ? 12 : 2) * N_LAYOUTS; round++)
      try_random_frame (h, &packings[i], round % N_LAYOUTS, rand, seed);
  }
}
GST_END_TEST;

GST_START_TEST (a_high_speed_cameras_packed_file_is_exact)
{
  g_autofree gchar *path = test_sample_path ("photron_ball_seq2_384x384.be12");
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "filesrc location=%s ! rawvideoparse format=gray8 width=576 height=384 ! "
      "gray16import packing=be12 ! appsink name=out sync=false",
      path);
  g_autofree guint8 *bytes = NULL;

  fail_unless (g_file_get_contents (path, (gchar **) &bytes, NULL, NULL));
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (gsize frame = 0; frame < 2; frame++) {
    g_autoptr (TestPicture) out = test_pipeline_pull (pipeline, "out");
    const guint8 *b = bytes + frame * 576 * 384;
    gdouble roughness = 0;

    fail_unless (out->info.width == 384 && out->info.height == 384);
    for (guint i = 0; i < scene_count (out); i += 2, b += 3) {
      const gint even = scene_get (out, i, FALSE),
                 odd = scene_get (out, i + 1, FALSE);

      if (even != b[0] * 16 + b[1] / 16 || odd != b[1] % 16 * 256 + b[2])
        fail ("pixel %u of frame %zu", i, frame);
      roughness += 2.0 * ABS (even - odd) / scene_count (out);
    }
    /* Any other order of the bits makes noise of a real picture. */
    fail_unless (roughness < 100, "neighbours differ by %g", roughness);
  }
}
GST_END_TEST;

GST_START_TEST (describing_and_cropping_copy_nothing)
{
  static const struct
  {
    const gchar *format, *settings;
    guint width, height;
    GstVideoRectangle area;
    gint bits;
  } cases[] = {
    /* InfiRay's temperatures, below a preview; Lepton's telemetry rows. */
    { "YUY2", "crop-top=192", 256, 384, { 0, 192, 256, 192 }, 16 },
    { "GRAY16_LE", "crop-bottom=2", 160, 122, { 0, 0, 160, 120 }, 16 },
    { "UYVY", "crop-left=3 crop-top=1", 20, 6, { 3, 1, 17, 5 }, 16 },
    { "GRAY16_LE,sample-bits=10", "", 67, 5, { 0, 0, 67, 5 }, 10 },
    { "GRAY12", "", 66, 5, { 0, 0, 66, 5 }, 12 },
    { "rggb10le", "", 66, 4, { 0, 0, 66, 4 }, 10 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "gray16import scale=0.015625 offset=-273.15 unit=°C %s",
        cases[i].settings);
    g_autoptr (TestPicture) scene = scene_noise (
        cases[i].width, cases[i].height, 0, (1 << cases[i].bits) - 1, i);
    const GstVideoRectangle area = cases[i].area;
    g_autoptr (GstBuffer) buffer = NULL;
    g_autoptr (TestPicture) out = NULL;
    GstSurfaceSamples samples;
    GstMapInfo map;

    /* Whole rows of a multiple of four bytes need no meta. */
    if (area.w % 2)
      test_harness_allow_video_meta (h);
    set_caps (h, cases[i].format, cases[i].width, cases[i].height);
    buffer = gst_harness_push_and_pull (h,
        gst_buffer_new_wrapped_full (
            0, scene->planes[0], scene->size, 0, scene->size, NULL, NULL));
    out = test_harness_read (h, buffer);
    assert_cropped (out, scene, area, cases[i].format);

    fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
    fail_unless (map.data ==
        scene->planes[0] + area.y * scene->row_bytes[0] + 2 * (gsize) area.x);
    gst_buffer_unmap (buffer, &map);
    samples = get_samples (h);
    fail_unless (samples.bits == cases[i].bits && samples.scale == 1.0 / 64 &&
        samples.offset == -273.15);
    fail_unless_equals_string (samples.unit, "°C");
  }
}
GST_END_TEST;

GST_START_TEST (ten_bits_high_in_the_word_come_down_exactly)
{
  static const gchar *const formats[] = { "GRAY16_LE",
    "GRAY16_LE,sample-bits=10", "GRAY16_BE", "bggr10be" };
  g_autoptr (TestPicture) scene = scene_ramp (256, 4, 0, 1023);
  g_autoptr (GstHarness) h = test_harness_new ("gray16import shift=6");

  for (guint f = 0; f < G_N_ELEMENTS (formats); f++) {
    g_autoptr (TestPicture) out = NULL;
    guint16 words[1024];

    for (guint i = 0; i < 1024; i++) {
      const guint16 v = scene_get (scene, i, FALSE), word = v << 6 | v >> 4;

      words[i] = f < 2 ? word : GUINT16_SWAP_LE_BE (word);
    }
    set_caps (h, formats[f], 256, 4);
    out = import (h, gst_buffer_new_memdup (words, sizeof words));
    test_assert_pictures_equal (out, scene);
    fail_unless_equals_int (get_samples (h).bits, 10);
  }
}
GST_END_TEST;

GST_START_TEST (masks_signs_and_holes_follow_the_settings)
{
  static const guint16 words[] = { 0, 2, 0xf7ff, 0x1800 };
  static const struct
  {
    const gchar *format, *settings;
    gint16 expected[4];
    gdouble scale;
  } cases[] = {
    { "GRAY16_LE", "bit-depth=12", { 0, 2, 0x7ff, 0x800 }, 1 },
    { "GRAY16_LE", "bit-depth=12 signed=true", { 0, 2, 2047, -2048 }, 1 },
    { "GRAY16_LE", "shift=8 signed=true swap-bytes=true", { 0, 2, -1, 0 }, 1 },
    { "GRAY16_LE,sample-invalid=0,sample-scale=0.25", "shift=2",
        { 0, 1, 0x3dff, 0x600 }, 1 },
    { "GRAY16_LE,sample-invalid=0,sample-scale=0.25",
        "shift=2 invalid-value=9 scale=3", { 9, 0, 0x3dff, 0x600 }, 3 },
  };
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new (
        "gray16import %s", cases[i].settings);
    g_autoptr (TestPicture) out = NULL;

    set_caps (h, cases[i].format, 4, 1);
    out = import (h, gst_buffer_new_memdup (words, sizeof words));
    fail_if (memcmp (out->planes[0], cases[i].expected, sizeof words), "%s",
        cases[i].settings);
    fail_unless (get_samples (h).scale == cases[i].scale);
  }
}
GST_END_TEST;

GST_START_TEST (float_metres_become_millimetres_with_holes_at_zero)
{
  static const gfloat special[] = { NAN, INFINITY, -INFINITY, 0, -1, 65.536f,
    1e30f, -12582.9f, 65.535f, 0.0001f };
  static const gint expected[] = { 0, 0, 0, 0, 0, 0, 0, 0, 65535, 1 };
  g_autoptr (GstHarness) h = test_harness_new (
      "gray16import packing=float32 scale=0.001 unit=m");
  g_autoptr (TestPicture) out = NULL;
  gfloat metres[301 * 3];

  for (guint i = 0; i < G_N_ELEMENTS (metres); i++)
    metres[i] = i < G_N_ELEMENTS (special) ?
        special[i] :
        (gfloat) (i * 0.071 + (i % 2 ? 0.00045 : -0.00045));
  set_caps (h, "RGBA", 301, 3);
  out = import (h, gst_buffer_new_memdup (metres, sizeof metres));
  for (guint i = 0; i < G_N_ELEMENTS (metres); i++)
    fail_unless_equals_int (scene_get (out, i, FALSE),
        i < G_N_ELEMENTS (special) ? expected[i] : (gint) i * 71);
  fail_unless (get_samples (h).invalid == 0 && get_samples (h).scale == 0.001);
}
GST_END_TEST;

GST_START_TEST (packed_frames_cross_the_bus_packed)
{
  g_autoptr (GstHarness) h = test_harness_new ("gray16import packing=raw10");
  g_autoptr (TestPicture) scene = scene_noise (1024, 16, 0, 1023, 1);
  g_autoptr (TestPicture) out = NULL;
  const gsize before = get_counters ().uploaded_bytes, size = 20480;

  set_caps (h, "GRAY16_LE", 1024, 16);
  out = import (h, pack (&packings[5], scene, 0, 1280, size));
  test_assert_pictures_equal (out, scene);
  fail_unless_equals_uint64 (get_counters ().uploaded_bytes - before, size);
}
GST_END_TEST;

GST_START_TEST (bad_input_is_an_error_that_names_the_cause)
{
  static const struct
  {
    const gchar *chain, *format;
    gsize size;
    const gchar *parts[2];
  } cases[] = {
    { "gray16import packing=mono10p", "GRAY16_LE", 1000,
        { "has 1000 bytes", "take 825 or 830 or 840" } },
    { "gray16import packing=raw12", "GRAY16_LE", 0, { "has 0 bytes", "990" } },
    { "gray16import packing=raw12 input-pitch=98", "GRAY16_LE", 1000,
        { "input-pitch", "99 bytes" } },
    { "gray16import input-pitch=200", "GRAY16_LE", 1320,
        { "input-pitch", "has 1320" } },
    { "gray16import", "GRAY16_LE,packing=raw11", 1320, { "packing=raw11" } },
    { "gray16import crop-top=5 crop-bottom=5", "YUY2", 1320,
        { "crop-top=5", "66x10" } },
    { "gray16import shift=6 bit-depth=12", "GRAY16_LE", 1320,
        { "shift=6", "16 bits" } },
    { "gray16import swap-bytes=true", "GRAY12p", 990,
        { "swap-bytes", "mono12packed" } },
    { "gray16import scale=0", "GRAY16_LE", 1320, { "scale", "other than 0" } },
    { "gray16import", "NV12", 1020, { "NV12", "takes only" } },
    { "gray16import ! capsfilter caps=video/x-raw,width=50", "GRAY8", 680,
        { "33x10", "50x10" } },
    { "gray16convert", "GRAY16_LE", 990, { "has 990 bytes", "gray16import" } },
    { "gray16convert", "GRAY16_LE,packing=raw12", 1320,
        { "packed", "gray16import" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GstHarness) h = test_harness_new ("%s", cases[i].chain);

    set_caps (h, cases[i].format, 66, 10);
    fail_if (
        gst_harness_push (h,
            gst_buffer_new_allocate (NULL, cases[i].size, NULL)) == GST_FLOW_OK,
        "%s", cases[i].chain);
    test_expect_message (h->element, GST_MESSAGE_ERROR, cases[i].parts[0],
        cases[i].parts[1], NULL);
  }
}
GST_END_TEST;

GST_START_TEST (a_crop_changes_while_playing_and_a_bad_one_only_warns)
{
  g_autoptr (GstHarness) h = test_harness_new ("gray16import name=i");
  g_autoptr (TestPicture) scene = scene_noise (66, 10, 0, 65535, 1);
  static const gint asked[] = { 0, 4, 10, 2 }, got[] = { 0, 4, 4, 2 };

  for (guint i = 0; i < G_N_ELEMENTS (asked); i++) {
    g_autoptr (TestPicture) out = NULL;

    g_object_set (test_child (h->element, "i"), "crop-top", asked[i], NULL);
    out = test_harness_process (h, scene, NULL);
    assert_cropped (
        out, scene, (GstVideoRectangle){ 0, got[i], 66, 10 - got[i] }, "live");
  }
  test_expect_message (h->element, GST_MESSAGE_WARNING, "crop-top=10", NULL);
}
GST_END_TEST;

GST_START_TEST (a_size_asked_for_downstream_reaches_the_source)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "videotestsrc num-buffers=1 pattern=white ! gray16import crop-bottom=2 "
      "crop-left=4 ! "
      "video/x-raw,width=160,height=120 ! appsink name=out");
  g_autoptr (TestPicture) out = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  out = test_pipeline_pull (pipeline, "out");
  fail_unless (out->info.width == 160 && out->info.height == 120);
  fail_unless (scene_get (out, 160 * 120 - 1, FALSE) > 60000);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST (each_packing_gives_what_its_specification_says),
  TEST (any_size_pitch_and_crop_is_exact),
  TEST_NEEDS (a_high_speed_cameras_packed_file_is_exact, "samples"),
  TEST (describing_and_cropping_copy_nothing),
  TEST (ten_bits_high_in_the_word_come_down_exactly),
  TEST (masks_signs_and_holes_follow_the_settings),
  TEST (float_metres_become_millimetres_with_holes_at_zero),
  TEST_NEEDS (packed_frames_cross_the_bus_packed, "on:opencl,cuda"),
  TEST (bad_input_is_an_error_that_names_the_cause),
  TEST (a_crop_changes_while_playing_and_a_bad_one_only_warns),
  TEST (a_size_asked_for_downstream_reaches_the_source),
};

TEST_MAIN (tests)
