/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "nvmm.h"
#include "trial.h"

#include <ext/nvmm/gstnvmmlibrary.h>

/* No row is a multiple of a likely pitch, and the frames outnumber a pool. */
#define WIDTH 328
#define HEIGHT 192
#define N_FRAMES 16
#define PATIENCE (20 * GST_SECOND)

#define NVMM "video/x-raw(memory:NVMM)"

typedef struct
{
  const gchar *in, *out; /* formats */
  guint tolerance; /* for any sample */
} Job;

/* Slopes that an encoder keeps, within video range. They differ for each
 * component and frame, by more than any tolerance. */
static guint
get_sample (guint component, guint x, guint y, guint frame)
{
  guint phase = (x + 2 * y + 61 * component + 47 * frame) % 438;

  return 16 + MIN (phase, 438 - phase);
}

static guint
get_byte (
    const GstVideoInfo *info, guint plane, guint byte, guint y, guint frame)
{
  guint step = GST_VIDEO_INFO_COMP_PSTRIDE (info, plane), sample;

  if (GST_VIDEO_INFO_HAS_ALPHA (info) && byte % step == 3)
    return 255;
  if (GST_VIDEO_INFO_FORMAT (info) != GST_VIDEO_FORMAT_GRAY16_LE)
    return get_sample (plane + byte % step, byte / step, y, frame);

  sample = (get_sample (0, byte / 2, y, frame) - 16) * 65535 / 219;
  return byte % 2 ? sample >> 8 : sample & 255;
}

static guint
count_row_bytes (const GstVideoInfo *info, guint plane)
{
  return GST_VIDEO_INFO_COMP_WIDTH (info, plane) *
      GST_VIDEO_INFO_COMP_PSTRIDE (info, plane);
}

static GstBuffer *
make_frame (const GstVideoInfo *info, guint frame)
{
  guint8 *data = g_malloc0 (info->size);
  GstBuffer *buffer = gst_buffer_new_wrapped (data, info->size);

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++) {
    for (gint y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT (info, i); y++) {
      guint8 *row = data + info->offset[i] + (gsize) y * info->stride[i];

      for (guint byte = 0; byte < count_row_bytes (info, i); byte++)
        row[byte] = get_byte (info, i, byte, y, frame);
    }
  }
  GST_BUFFER_DURATION (buffer) = GST_SECOND / 30;
  GST_BUFFER_PTS (buffer) = frame * GST_BUFFER_DURATION (buffer);
  return buffer;
}

static gchar *
find_wrong_byte (const Job *job, const GstVideoFrame *out, guint frame)
{
  gboolean grey = g_str_equal (job->in, "GRAY16_LE");

  for (guint i = 0; i < GST_VIDEO_FRAME_N_PLANES (out); i++) {
    for (gint y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT (out, i); y++) {
      const guint8 *row = (guint8 *) out->data[i] +
          (gsize) y * out->info.stride[i];

      for (guint byte = 0; byte < count_row_bytes (&out->info, i); byte++) {
        guint due = grey && i > 0 ? 128 :
                                    get_byte (&out->info, i, byte, y, frame);

        if (row[byte] > due + job->tolerance ||
            row[byte] + job->tolerance < due)
          return g_strdup_printf (
              "Frame %u, plane %u, row %d, byte %u is %u, not %u", frame, i, y,
              byte, row[byte], due);
      }
    }
  }
  return NULL;
}

static gchar *
check_next_frame (const Job *job, GstElement *pipeline, guint frame)
{
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  g_autoptr (GstSample) sample = NULL;
  GstVideoFrame out;
  GstVideoInfo info;
  gchar *problem;

  for (GstClockTime waited = 0; !sample; waited += 10 * GST_MSECOND) {
    g_autoptr (GstMessage) message = gst_bus_pop_filtered (
        GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
    g_autoptr (GError) error = NULL;

    if (message) {
      gst_message_parse_error (message, &error, NULL);
      return g_strdup_printf (
          "%s: %s", GST_MESSAGE_SRC_NAME (message), error->message);
    }
    if (waited > PATIENCE)
      return g_strdup_printf ("Frame %u did not come out", frame);
    g_signal_emit_by_name (sink, "try-pull-sample", (GstClockTime) 0, &sample);
    if (!sample)
      g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  }

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (
          &out, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return g_strdup_printf ("Frame %u cannot be mapped", frame);
  problem = find_wrong_byte (job, &out, frame);
  gst_video_frame_unmap (&out);
  return problem;
}

/* In a trial's child. Adds the route of the element "ours" to its name. */
static G_GNUC_NORETURN void
run (const Job *job, const gchar *chain, guint n_frames)
{
  gchar *description = g_strdup_printf (
      "appsrc name=in format=time max-bytes=0 ! %s ! video/x-raw,format=%s ! "
      "appsink name=out sync=false async=false",
      chain, job->out);
  GError *error = NULL;
  GstElement *pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  gchar *problem = NULL, *route = NULL;
  GstVideoInfo info;
  GstFlowReturn ret;
  GstElement *src;

  if (!pipeline)
    end_trial (error->message);

  /* At this size it is BT.601, which NVIDIA's converter leaves as it is. */
  gst_video_info_set_format (
      &info, gst_video_format_from_string (job->in), WIDTH, HEIGHT);
  info.fps_n = 30;
  src = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  g_object_set (src, "caps", gst_video_info_to_caps (&info), NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (guint i = 0; i < n_frames; i++) {
    g_autoptr (GstBuffer) buffer = make_frame (&info, i);

    g_signal_emit_by_name (src, "push-buffer", buffer, &ret);
  }
  g_signal_emit_by_name (src, "end-of-stream", &ret);

  for (guint i = 0; i < n_frames && !problem; i++)
    problem = check_next_frame (job, pipeline, i);

  gst_child_proxy_get (
      GST_CHILD_PROXY (pipeline), "ours::memory-route", &route, NULL);
  if (route) {
    g_strlcat (trial->name, ", by ", sizeof trial->name);
    g_strlcat (trial->name, route, sizeof trial->name);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  end_trial (problem);
}

void
nvmm_try_routes (gboolean cuda)
{
  for (guint i = !cuda; i < 2; i++) {
    const gchar *backend = i ? "backend=cpu" : "backend=cuda";
    g_autofree gchar *name = g_strconcat ("memory:NVMM, ", backend, NULL);

    if (begin_trial (name))
      run (&(Job){ "NV12", "NV12" },
          g_strdup_printf ("surfaceupload name=ours %1$s ! " NVMM
                           " ! surfaceupload %1$s",
              backend),
          1);
    if (!trial->works)
      return;
  }
}

static void
print_first_line (const gchar *title, const gchar *path)
{
  g_autofree gchar *text = NULL;

  if (g_file_get_contents (path, &text, NULL, NULL))
    g_print ("%s: %.*s\n", title, (gint) strcspn (text, "\n"), text);
  else
    g_print ("%s: unknown, as there is no %s\n", title, path);
}

static gboolean
describe_board (void)
{
  if (begin_trial (GST_NVMM_LIBRARY)) {
    GstNvmmDeviceInfo device;

    if (!gst_nvmm_load ())
      end_trial ("It did not load; it comes with JetPack and with DeepStream");

    device = gst_nvmm_get_device_info ();
    g_snprintf (trial->name, sizeof trial->name,
        GST_NVMM_LIBRARY ": JetPack %d's ABI, driver type %u, VIC %d",
        gst_nvmm.later ? 7 : 6, device.driver, device.has_vic);
    end_trial (NULL);
  }
  return trial->works;
}

static gboolean G_GNUC_PRINTF (3, 4)
    try_job (const gchar *what, Job job, const gchar *format, ...)
{
  g_autofree gchar *name = g_strdup_printf ("  %s %s", what, job.out);
  g_autofree gchar *chain = NULL;
  va_list args;

  va_start (args, format);
  chain = g_strdup_vprintf (format, args);
  va_end (args);

  if (begin_trial (name))
    run (&job, chain, N_FRAMES);
  return trial->works;
}

#define CONVERT \
  "gray16convert name=ours backend=%s ! " NVMM ",format=%s,colorimetry=bt601"

static gboolean
try_encoding (const gchar *backend, const gchar *format, const gchar *converter,
    const gchar *codec)
{
  return try_job ("encode GRAY16 as", (Job){ "GRAY16_LE", format, 20 },
      CONVERT " ! %s ! %s", backend, format, codec, converter);
}

static gboolean
try_reading (
    const gchar *backend, gboolean block_linear, const gchar *converter)
{
  return try_job (block_linear ? "read block-linear" : "read pitch-linear",
      (Job){ "NV12", "NV12" },
      "%s bl-output=%d ! " NVMM ",format=NV12 ! surfaceupload name=ours "
      "backend=%s",
      converter, block_linear, backend);
}

static gboolean
test_backend (const gchar *backend, const gchar *converter, const gchar *codec)
{
  static const gchar *const formats[] = { "NV24", "Y444", "NV12", "I420",
    "RGBA", "GRAY8" };
  gboolean ok = TRUE, full_chroma;

  g_print ("\nbackend=%s\n", backend);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    ok &= try_job ("write", (Job){ formats[i], formats[i] },
        "surfaceupload name=ours backend=%s ! " NVMM " ! %s", backend,
        converter);
  ok &= try_job ("convert GRAY16 to", (Job){ "GRAY16_LE", "NV24", 1 },
      CONVERT " ! %s", backend, "NV24", converter);

  ok &= try_reading (backend, FALSE, converter);
  if (g_str_equal (backend, "cuda"))
    ok &= try_reading (backend, TRUE, converter);

  /* Orin's encoder takes the one, and Thor's the other. */
  full_chroma = try_encoding (backend, "NV24", converter, codec) ||
      try_encoding (backend, "Y444", converter, codec);
  return try_encoding (backend, "NV12", converter, codec) && full_chroma && ok;
}

gboolean
nvmm_self_test (gboolean cuda, const gchar *converter, const gchar *codec)
{
  gboolean ok;

  print_first_line ("\nBoard", "/proc/device-tree/model");
  print_first_line ("Release", "/etc/nv_tegra_release");
  g_print ("Converter: %s\nCodec: %s\n\n", converter, codec);

  ok = describe_board ();
  if (ok) {
    ok = !cuda || test_backend ("cuda", converter, codec);
    ok &= test_backend ("cpu", converter, codec);
  }
  g_print ("\nThe self-test %s%s\n", ok ? "passed" : "FAILED",
      cuda ? "." : ", without CUDA.");
  return ok;
}
