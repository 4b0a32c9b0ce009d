/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* surfacekernel among other elements, and what it says of bad settings. */

#include "common.h"
#include "support/faults.h"
#include "support/layouts.h"

#include <glib/gstdio.h>
#include <gst/surface/memory/gstsurfaceframe.h>
#include <math.h>

#define FORMAT(name) GST_VIDEO_FORMAT_##name
#define HALF "params=p,gain=0.5"
#define MIB (1 << 20)

static gdouble
halved (const TestPicture *in, const GstVideoInfo *out, guint c, gint x, gint y)
{
  return c == 0 ? reference_load (in, c, x, y) / 2 : NAN;
}

static void
assert_halves (GstHarness *h, GstVideoFormat format, const TestPacking *packing)
{
  g_autoptr (TestPicture) in = test_picture_new_random (format, 67, 41, 1);
  g_autoptr (TestPicture) out = test_harness_process (h, in, packing);

  assert_matches (out, in, halved, 0);
}

/* The path of a temporary file. */
typedef gchar KernelFile;

static KernelFile *
kernel_file_new (const gchar *contents, gssize size)
{
  gchar *path = NULL;

  g_close (g_file_open_tmp ("my größe XXXXXX.kernel", &path, NULL), NULL);
  fail_unless (g_file_set_contents (path, contents, size, NULL));
  return path;
}

static void
kernel_file_free (KernelFile *path)
{
  g_remove (path);
  g_free (path);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KernelFile, kernel_file_free)

/* Asserts that no frame comes out, and that the first error has both parts. */
static void
expect_error (const gchar *settings, const gchar *part, const gchar *other)
{
  g_autoptr (TestPipeline) pipeline = test_pipeline_new (
      "videotestsrc ! video/x-raw,format=GRAY8,width=16,height=16 "
      "! surfacekernel %s ! fakesink",
      settings);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_expect_message (pipeline, GST_MESSAGE_ERROR, part, other, NULL);
  test_expect_no_message (pipeline, GST_MESSAGE_ASYNC_DONE);
}

static void
expect_error_from_file (const gchar *contents, gssize size, const gchar *part)
{
  g_autoptr (KernelFile) path = kernel_file_new (contents, size);
  g_autofree gchar *settings = g_strdup_printf ("location=\"%s\"", path);

  expect_error (settings, path, part);
}

static void
expect_error_from_source (const gchar *source, const gchar *rest,
    const gchar *part, const gchar *other)
{
  g_autofree gchar *setting = kernel_source (source);
  g_autofree gchar *settings = g_strjoin (" ", setting, rest, NULL);

  expect_error (settings, part, other);
}

GST_START_TEST (a_compile_error_has_the_users_file_and_line)
{
  gboolean cuda = test_backend_is ("cuda");
  g_autoptr (KernelFile) path = kernel_file_new (
      "\xef\xbb\xbf// one\r\n" PIXEL "\r\n{\r\n  store(out, 0, gian);\r\n}\r\n",
      -1);
  g_autofree gchar *settings = g_strdup_printf ("location=\"%s\" " HALF, path);
  g_autofree gchar *place = g_strconcat (path, cuda ? "(4)" : ":4:", NULL);
  g_autofree gchar *native = g_strconcat ("language=", test_backend, NULL);

  expect_error (settings, place, "gian");
  expect_error_from_source ("// process\n\nint a = nonsense;", native,
      cuda ? "source(3)" : "source:3:", "nonsense");
}
GST_END_TEST;

GST_START_TEST (a_missing_or_wrong_function_is_an_error_with_its_signature)
{
  gboolean cuda = test_backend_is ("cuda");
  g_autofree gchar *native = g_strconcat ("language=", test_backend, NULL);
  const gchar *signature = cuda ?
      "process(const uchar *in0, int in0_pitch, uchar *out0," :
      "process(__global const uchar *in0, ulong in0_offset, int in0_pitch,";

  expect_error_from_source (GAIN_SOURCE, native, "language", signature);
  expect_error_from_source (
      "// no pixel", "", "does not compile", "void pixel(image in, image out,");
  expect_error_from_source (
      "// no process", native, "does not compile", signature);
  expect_error_from_source (cuda ?
          "__global__ void process(uchar *a) {}" :
          "__kernel void process(__global uchar *a) {}",
      native, "does not compile", signature);
}
GST_END_TEST;

GST_START_TEST (files_from_any_editor_work)
{
  static const gchar windows[] =
      "\xef\xbb\xbf#define SCALED(v) \\\r\n  ((v) * gain)\r\n// gr\xf6\xdf"
      "e\r" PIXEL "{ store(out, 0, SCALED(load(in, 0, x, y))); } // no newline";
  gsize size;
  g_autofree gchar *utf16 = g_convert ("\xef\xbb\xbf" GAIN_SOURCE "\r\n", -1,
      "UTF-16LE", "UTF-8", NULL, &size, NULL);
  g_autoptr (KernelFile) first = kernel_file_new (windows, -1);
  g_autoptr (KernelFile) second = kernel_file_new (utf16, size);
  g_autoptr (GstHarness) h = test_harness_new (
      "surfacekernel name=k location=\"%s\" " HALF, first);

  assert_halves (h, FORMAT (GRAY16_LE), NULL);
  g_object_set (test_child (h->element, "k"), "location", second, NULL);
  test_expect_no_message (h->element, GST_MESSAGE_WARNING);
  assert_halves (h, FORMAT (GRAY16_LE), NULL);
}
GST_END_TEST;

GST_START_TEST (a_source_may_have_one_mebibyte_and_no_more)
{
  g_autofree gchar *text = g_strnfill (MIB + 1, ' ');
  g_autoptr (KernelFile) path = NULL;
  g_autoptr (GstHarness) h = NULL;

  text[g_strlcpy (text, GAIN_SOURCE, MIB)] = '\n';
  path = kernel_file_new (text, MIB);
  h = test_harness_new ("surfacekernel name=k location=\"%s\" " HALF, path);
  assert_halves (h, FORMAT (GRAY16_LE), NULL);

  g_object_set (test_child (h->element, "k"), "source", text, NULL);
  test_expect_message (
      h->element, GST_MESSAGE_WARNING, "1048577", "1 MiB", NULL);
  expect_error_from_file (text, MIB + 1, "1 MiB");
}
GST_END_TEST;

GST_START_TEST (a_kernel_that_cannot_be_read_is_an_error)
{
  g_autoptr (KernelFile) file = kernel_file_new ("", 0);
  g_autofree gchar *missing = g_strdup_printf ("location=\"%s.gone\"", file);
  g_autofree gchar *folder = g_strdup_printf (
      "location=\"%s\"", g_get_tmp_dir ());

  expect_error ("", "no kernel", "location or the source");
  expect_error (missing, ".kernel.gone", "location");
  expect_error (folder, "not a regular file", NULL);
  expect_error_from_file ("\177ELF\0\0\0", 7, "not text");
}
GST_END_TEST;

GST_START_TEST (params_are_numbers_with_names)
{
  g_autoptr (GString) many = g_string_new ("params=p,gain=0.5");
  g_autoptr (GstHarness) h = NULL;

  expect_error_from_source (
      GAIN_SOURCE, "params=p,gain=high", "'gain'", "not a number");
  expect_error_from_source (
      GAIN_SOURCE, "params=p,my-gain=1", "'my-gain'", "underscores");
  expect_error_from_source (
      GAIN_SOURCE, "params=p,surface_x=1", "'surface_x'", "reserved");

  for (guint i = 1; i < 128; i++)
    g_string_append_printf (many, ",p%u=%u", i, i);
  h = kernel_harness_new (PIXEL
      "{ store(out, 0, load(in, 0, x, y) * gain + (p127 - p1 - 126)); }",
      many->str);
  assert_halves (h, FORMAT (GRAY8), NULL);
  g_string_append (many, ",more=1");
  expect_error_from_source (GAIN_SOURCE, many->str, "129", "128");
}
GST_END_TEST;

GST_START_TEST (the_cpu_backend_says_what_to_use)
{
  expect_error_from_source (GAIN_SOURCE, HALF, "cannot compile", "pocl");
}
GST_END_TEST;

GST_START_TEST (a_native_kernel_needs_its_own_backend)
{
  gboolean cuda = test_backend_is ("cuda");

  expect_error_from_source (GAIN_SOURCE,
      cuda ? "language=opencl" : "language=cuda",
      cuda ? "needs backend=opencl" : "needs backend=cuda", NULL);
}
GST_END_TEST;

static void
assert_runs_on (GstHarness *h, GstSurfaceBackend expected)
{
  GstSurfaceBackend backend;

  assert_halves (h, FORMAT (GRAY16_LE), NULL);
  g_object_get (test_child (h->element, "k"), "active-backend", &backend, NULL);
  fail_unless_equals_int (backend, expected);
}

/* A neighbour on the CPU has no device to offer. */
GST_START_TEST (auto_takes_a_device_that_can_compile)
{
  g_autoptr (GstSurfaceDevice) cuda = gst_surface_device_open (
      GST_SURFACE_BACKEND_CUDA, -1, NULL);
  g_autoptr (GstHarness) h = kernel_harness_new (
      GAIN_SOURCE, HALF " backend=auto ! surfaceupload backend=cpu");

  assert_runs_on (h,
      cuda && gst_surface_device_check_compiler (cuda, NULL) ?
          GST_SURFACE_BACKEND_CUDA :
          GST_SURFACE_BACKEND_OPENCL);
}
GST_END_TEST;

/* NVRTC is looked for once in a process. */
GST_START_TEST (without_nvrtc_auto_takes_opencl_and_cuda_says_what_to_install)
{
  g_autoptr (GstHarness) h = NULL;

  if (g_strcmp0 (g_getenv ("GST_SURFACE_NVRTC"), "absent.so") != 0) {
    g_free (test_run_again ("GST_SURFACE_NVRTC=absent.so", __func__));
    return;
  }

  expect_error_from_source (GAIN_SOURCE, HALF, "NVRTC", "install");
  h = kernel_harness_new (
      GAIN_SOURCE, HALF " backend=auto ! surfaceupload backend=cuda");
  assert_runs_on (h, GST_SURFACE_BACKEND_OPENCL);
}
GST_END_TEST;

static const gchar *
probe_opencl (void)
{
  g_autoptr (GstSurfaceDevice) device = gst_surface_device_open (
      GST_SURFACE_BACKEND_OPENCL, -1, NULL);

  return device ? NULL : "opencl is missing";
}

GST_START_TEST (frames_stay_on_the_device_between_elements)
{
  g_autofree gchar *setting = kernel_source (GAIN_SOURCE);
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload ! surfacekernel %s params=p,gain=1 ! gray16convert "
      "mode=pack "
      "! queue ! gray16unpack ! surfacekernel %s " HALF,
      setting, setting);
  g_autoptr (TestPicture) in = test_picture_new_random (
      FORMAT (GRAY16_LE), 67, 41, 1);
  g_autoptr (TestPicture) out = NULL;
  GstSurfaceCounters before, after;

  gst_surface_get_counters (&before);
  out = test_harness_process (h, in, NULL);
  gst_surface_get_counters (&after);

  assert_matches (out, in, halved, 0);
  fail_unless_equals_int (
      after.uploaded_bytes - before.uploaded_bytes, in->size);
  fail_unless_equals_int (
      after.downloaded_bytes - before.downloaded_bytes, in->size);
}
GST_END_TEST;

/* The chroma of this frame starts at an odd address. */
GST_START_TEST (a_split_plane_is_read_where_it_lies)
{
  g_autofree gchar *setting = kernel_source (GAIN_SOURCE);
  g_autoptr (GstHarness) h = test_harness_new (
      "surfaceupload pitch-align=1 ! planesplit name=split "
      "split.src_uv ! surfacekernel %s " HALF,
      setting);
  g_autoptr (TestPicture) in = test_picture_new_random (
      FORMAT (NV24), 67, 41, 1);
  g_autoptr (TestPicture) chroma = test_picture_new (
      FORMAT (GRAY16_LE), 67, 41);
  g_autoptr (TestPicture) out = NULL;
  GstSurfaceCounters before, after;

  gst_surface_get_counters (&before);
  out = test_harness_process (h, in, NULL);
  gst_surface_get_counters (&after);

  memcpy (chroma->planes[0], in->planes[1], chroma->size);
  assert_matches (out, chroma, halved, 0);
  fail_unless_equals_int (
      after.downloaded_bytes - before.downloaded_bytes, out->size);
}
GST_END_TEST;

GST_START_TEST (cuda_memory_is_taken_and_given)
{
  g_autofree gchar *setting = kernel_source (GAIN_SOURCE);
  g_autoptr (GstHarness) h = test_harness_new (
      "cudaupload ! video/x-raw(memory:CUDAMemory) ! surfacekernel %s " HALF
      " ! video/x-raw(memory:CUDAMemory) ! cudadownload "
      "! capsfilter caps=video/x-raw",
      setting);
  g_autoptr (TestPicture) in = test_picture_new_random (
      FORMAT (NV12), 66, 42, 1);
  g_autoptr (TestPicture) out = test_harness_process (h, in, NULL);

  assert_matches (out, in, halved, 0);
}
GST_END_TEST;

GST_START_TEST (planes_may_be_in_separate_memories)
{
  g_autoptr (GstHarness) h = kernel_harness_new (GAIN_SOURCE, HALF);

  assert_halves (h, FORMAT (Y444),
      &(TestPacking){
          .pitches = { 128, 256, 71 }, .separate = TRUE, .gap = 3 });
}
GST_END_TEST;

GST_START_TEST (gray16_may_have_an_odd_pitch_on_the_device)
{
  g_autoptr (GstHarness) upload = test_harness_new (
      "surfaceupload pitch-align=1");
  g_autoptr (GstHarness) h = kernel_harness_new (GAIN_SOURCE, HALF);

  test_harness_allow_video_meta (upload);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (TestPicture) bytes = test_picture_new_random (
        FORMAT (GRAY8), 135, 41, i);
    g_autoptr (TestPicture) in = test_picture_new (FORMAT (GRAY16_LE), 67, 41);
    g_autoptr (TestPicture) out = NULL;
    g_autoptr (GstBuffer) uploaded = NULL;
    GstBuffer *view = gst_buffer_new ();

    for (gsize y = 0; y < 41; y++)
      memcpy (in->planes[0] + y * 134, bytes->planes[0] + y * 135 + 1, 134);
    test_harness_push (upload, bytes, NULL);
    uploaded = gst_harness_pull (upload);
    gst_buffer_append_memory (view, gst_buffer_get_memory (uploaded, 0));
    gst_buffer_add_video_meta_full (view, GST_VIDEO_FRAME_FLAG_NONE,
        FORMAT (GRAY16_LE), 67, 41, 1, (gsize[GST_VIDEO_MAX_PLANES]){ 1 },
        (gint[GST_VIDEO_MAX_PLANES]){ 135 });

    test_harness_set_caps_for (h, in);
    fail_unless_equals_int (gst_harness_push (h, view), GST_FLOW_OK);
    out = test_harness_pull (h);
    assert_matches (out, in, halved, 0);
  }
}
GST_END_TEST;

GST_START_TEST (yuv_output_states_its_colorimetry)
{
  static const gchar *const cases[][3] = {
    { "GRAY16_LE", "format=NV24", "bt709" },
    { "GRAY16_LE", "format=NV24,colorimetry=bt601", "bt601" },
    { "NV12", "height=1080", "bt601" },
    { "NV12,colorimetry=1:4:0:0", "format=Y444", "1:4:0:0" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *rest = g_strconcat (
        HALF " ! capsfilter caps=video/x-raw,", cases[i][1], NULL);
    g_autofree gchar *input = g_strconcat (
        "video/x-raw,width=64,height=48,framerate=30/1,format=", cases[i][0],
        NULL);
    g_autoptr (GstHarness) h = kernel_harness_new (GAIN_SOURCE, rest);
    g_autoptr (GstCaps) caps = NULL;

    gst_harness_set_src_caps_str (h, input);
    caps = gst_pad_get_current_caps (h->sinkpad);
    fail_unless_equals_string (
        gst_structure_get_string (
            gst_caps_get_structure (caps, 0), "colorimetry"),
        cases[i][2]);
  }
}
GST_END_TEST;

GST_START_TEST (random_layouts_give_exact_frames_or_errors)
{
  static const GstVideoFormat formats[] = { GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_NV24, GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_GRAY16_LE,
    GST_VIDEO_FORMAT_RGBA };

  test_random_layouts (
      "surfacekernel pitch-align=%d source=\"void pixel (image in, image out, "
      "int x, int y) { store (out, 0, load (in, 0, x, y)); }\"",
      formats, G_N_ELEMENTS (formats));
}
GST_END_TEST;

GST_START_TEST (a_failing_device_gives_right_frames_or_an_error)
{
  test_chain_with_each_fault ("surfacekernel backend=auto source=\"" PIXEL
                              "{ store(out, 0, floor(load(in, 0, x, y) / "
                              "256)); }\" ! video/x-raw,format=NV12");
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (a_failing_device_gives_right_frames_or_an_error, "on:opencl"),
  TEST_NEEDS (random_layouts_give_exact_frames_or_errors, "on:opencl,cuda"),
  TEST_NEEDS (a_compile_error_has_the_users_file_and_line, COMPILING),
  TEST_NEEDS (
      a_missing_or_wrong_function_is_an_error_with_its_signature, COMPILING),
  TEST_NEEDS (files_from_any_editor_work, COMPILING),
  TEST_NEEDS (a_source_may_have_one_mebibyte_and_no_more, COMPILING),
  TEST_NEEDS (a_kernel_that_cannot_be_read_is_an_error, COMPILING),
  TEST_NEEDS (params_are_numbers_with_names, COMPILING),
  TEST_NEEDS (the_cpu_backend_says_what_to_use, "on:cpu"),
  TEST_NEEDS (a_native_kernel_needs_its_own_backend, COMPILING),
  TEST_NEEDS (auto_takes_a_device_that_can_compile, "on:opencl"),
  TEST_PROBED (without_nvrtc_auto_takes_opencl_and_cuda_says_what_to_install,
      "on:cuda", probe_opencl),
  TEST_NEEDS (frames_stay_on_the_device_between_elements, COMPILING),
  TEST_NEEDS (a_split_plane_is_read_where_it_lies, COMPILING),
  TEST_NEEDS (
      cuda_memory_is_taken_and_given, "on:cuda cuda-memory element:cudaupload"),
  /* A video meta's strides and offsets were ignored. */
  TEST_NEEDS (planes_may_be_in_separate_memories, COMPILING),
  TEST_NEEDS (gray16_may_have_an_odd_pitch_on_the_device, COMPILING),
  TEST_NEEDS (yuv_output_states_its_colorimetry, COMPILING),
};

TEST_MAIN (tests)
