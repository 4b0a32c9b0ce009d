/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Says what works on this machine, each proved by a tiny real job, and for the
 * rest why not. Each runs in a child process, as a driver may crash. Exits with
 * 1 if not even the CPU backend works, or if the self-test fails. */

#include "config.h"

#include "nvmm.h"
#include "trial.h"

#include <glib/gstdio.h>
#include <gst/video/video.h>
#include <gst/surface/device/gstsurfacedevice.h>
#include <gst/surface/device/gstsurfaceprogram.h>
#include <unistd.h>

#define WIDTH 64
#define HEIGHT 16
#define PATIENCE (20 * GST_SECOND)

/* Every job turns GRAY16 into its high bytes. */
#define TO_GRAY8 "video/x-raw,format=GRAY8"

static GstBuffer *
make_frame (void)
{
  guint8 *data = g_malloc (2 * WIDTH * HEIGHT);

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    GST_WRITE_UINT16_LE (data + 2 * i, i * 63);
  return gst_buffer_new_wrapped (data, 2 * WIDTH * HEIGHT);
}

static gboolean
is_right (GstSample *sample)
{
  gboolean right = TRUE;
  GstVideoFrame frame;
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (
          &frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    return FALSE;

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    right &= ((guint8 *) frame.data[0])[i / WIDTH * frame.info.stride[0] +
                 i % WIDTH] == i * 63 >> 8;
  gst_video_frame_unmap (&frame);
  return right;
}

static gchar *
wait_for_result (GstElement *pipeline, GstElement *sink)
{
  for (GstClockTime waited = 0; waited < PATIENCE; waited += 10 * GST_MSECOND) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (
        GST_ELEMENT_BUS (pipeline), 10 * GST_MSECOND, GST_MESSAGE_ERROR);
    g_autoptr (GstSample) sample = NULL;
    g_autoptr (GError) error = NULL;

    if (message) {
      gst_message_parse_error (message, &error, NULL);
      return g_strdup (error->message);
    }
    g_signal_emit_by_name (sink, "try-pull-sample", (GstClockTime) 0, &sample);
    if (sample)
      return is_right (sample) ? NULL :
                                 g_strdup ("It ran, but gave wrong pixels");
  }
  return g_strdup ("No frame came out");
}

static gchar *
check_zero_copy (GstElement *pipeline)
{
  g_autoptr (GstElement) bridge = gst_bin_get_by_name (
      GST_BIN (pipeline), "zero-copy");
  gboolean zero_copy = TRUE;

  if (bridge)
    g_object_get (bridge, "zero-copy", &zero_copy, NULL);
  return zero_copy ?
      NULL :
      g_strdup ("CUDA cannot share with this GL, so frames pass through the "
                "host; install NVIDIA's GL driver and run GL on that GPU");
}

/* Returns why @chain does not work, or NULL. */
static gchar *
run_job (const gchar *chain)
{
  g_autofree gchar *description = g_strdup_printf (
      "appsrc name=in format=time "
      "caps=video/x-raw,format=GRAY16_LE,width=%d,height=%d,framerate=1/1 ! %s "
      "! appsink name=out sync=false async=false",
      WIDTH, HEIGHT, chain);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (
      description, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  g_autoptr (GstBuffer) frame = make_frame ();
  g_autoptr (GstElement) src = NULL;
  g_autoptr (GstElement) sink = NULL;
  GstFlowReturn ret;
  gchar *problem;

  if (!pipeline)
    return g_strdup_printf ("%s; install the plugin or build with its feature "
                            "enabled, and check GST_PLUGIN_PATH",
        error->message);

  gst_object_ref_sink (pipeline);
  src = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  GST_BUFFER_PTS (frame) = 0;
  g_signal_emit_by_name (src, "push-buffer", frame, &ret);

  problem = wait_for_result (pipeline, sink);
  if (!problem)
    problem = check_zero_copy (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return problem;
}

static gboolean G_GNUC_PRINTF (2, 3)
    try_job (const gchar *name, const gchar *format, ...)
{
  g_autofree gchar *chain = NULL;
  va_list args;

  va_start (args, format);
  chain = g_strdup_vprintf (format, args);
  va_end (args);

  if (begin_trial (name))
    end_trial (run_job (chain));
  return trial->works;
}

static void
load_kernels (GstSurfaceDevice *device)
{
  gint64 notice = g_get_monotonic_time () + 2 * G_TIME_SPAN_SECOND;
  GError *error = NULL;

  for (const SurfaceOp *const *op = surface_ops; *op; op++) {
    g_snprintf (
        trial->step, sizeof trial->step, " on the kernel %s", (*op)->name);
    if (!gst_surface_device_get_function (device, *op, &error))
      end_trial (error->message);
    if (g_get_monotonic_time () > notice) {
      g_printerr ("     (the driver is compiling every kernel, which can take "
                  "a minute the first time)\n");
      notice = G_MAXINT64;
    }
  }
  trial->step[0] = '\0';
}

static G_GNUC_NORETURN void
try_device (GstSurfaceBackend backend, gint index, const gchar *settings)
{
  GError *error = NULL;
  GstSurfaceDevice *device = gst_surface_device_open (backend, index, &error);

  if (!device && index > 0)
    _exit (0);
  if (!device)
    end_trial (error->message);

  trial->has_device = TRUE;
  g_snprintf (
      trial->name, sizeof trial->name, "%s: %s", settings, device->description);
  if (!gst_surface_device_is_host (device))
    load_kernels (device);

  /* The first branch has every kind of loop. */
  end_trial (run_job (g_strdup_printf (
      "tee name=t ! gray16convert %1$s mode=auto ! fakesink async=false "
      "t. ! gray16convert %1$s ! " TO_GRAY8,
      settings)));
}

/* Returns whether any of the backend's devices works. */
static gboolean
try_backend (GstSurfaceBackend backend)
{
  g_autofree gchar *name = g_strdup_printf (
      "backend=%s", gst_surface_backend_get_name (backend));
  gboolean works = FALSE;

  for (gint index = 0;; index++) {
    g_autofree gchar *settings = g_strdup_printf (
        "%s device-id=%d", name, index);

    if (begin_trial (name))
      try_device (backend, index, settings);
    if (!trial->has_device)
      return works;

    works |= trial->works;
    if (backend != GST_SURFACE_BACKEND_CPU)
      try_job ("  surfacekernel on it",
          "surfacekernel %s source=\"void pixel (image in, image out, int x, "
          "int y) { store (out, 0, load (in, 0, x, y)); }\" ! "
          "video/x-raw,format=GRAY16_LE ! gray16convert backend=cpu "
          "! " TO_GRAY8,
          settings);
  }
}

static void
try_transport (const gchar *name, const gchar *transport)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *folder = g_dir_make_tmp ("gst-surface-XXXXXX", &error);

  if (!folder) {
    report (name, error->message);
    return;
  }

  try_job (name,
      "gray16convert ! " TO_GRAY8
      " ! eglstreamsink transport=%s socket-path=\"%s/socket\" sync=false "
      "async=false eglstreamsrc transport=%s socket-path=\"%s/socket\"",
      transport, folder, transport, folder);
  g_rmdir (folder);
}

#define THROUGH_GL(name)                                      \
  "gray16convert ! " TO_GRAY8 " ! gltexturebridge name=" name \
  " ! video/x-raw(memory:GLMemory) ! gltexturebridge ! video/x-raw"

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (
      "- say which parts of gst-surface work on this machine");
  g_autoptr (GError) error = NULL;
  g_autofree gchar *version = NULL;
  gboolean headless = !g_getenv ("DISPLAY") && !g_getenv ("WAYLAND_DISPLAY") &&
      !g_getenv ("GST_GL_WINDOW");
  g_autofree gchar *converter = NULL, *codec = NULL;
  gboolean self_test = FALSE, cpu, cuda, gl;
  const GOptionEntry entries[] = {
    { "self-test", 0, 0, G_OPTION_ARG_NONE, &self_test,
        "On a Jetson, check NVMM through NVIDIA's elements, for a bug report" },
    { "converter", 0, 0, G_OPTION_ARG_STRING, &converter,
        "The self-test's converter (" DEFAULT_CONVERTER ")", "ELEMENT" },
    { "codec", 0, 0, G_OPTION_ARG_STRING, &codec,
        "Its encoder and decoder (" DEFAULT_CODEC ")", "ELEMENTS" },
    { NULL },
  };

  g_option_context_add_main_entries (options, entries, NULL);
  g_option_context_add_group (options, gst_init_get_option_group ());
  if (!g_option_context_parse (options, &argc, &argv, &error)) {
    g_printerr ("%s\n", error->message);
    return 2;
  }

  version = gst_version_string ();
  g_print ("gst-surface " VERSION " on %s\n\n", version);

  cuda = try_backend (GST_SURFACE_BACKEND_CUDA);
  if (self_test)
    return !nvmm_self_test (cuda, converter ? converter : DEFAULT_CONVERTER,
        codec ? codec : DEFAULT_CODEC);

  try_backend (GST_SURFACE_BACKEND_OPENCL);
  cpu = try_backend (GST_SURFACE_BACKEND_CPU);

  if (cuda)
    try_job ("memory:CUDAMemory",
        "gray16convert backend=cuda ! "
        "video/x-raw(memory:CUDAMemory),format=NV12,colorimetry=1:3:5:1 ! "
        "planesplit name=s s.src_y");
  else
    report ("memory:CUDAMemory",
        "It needs the cuda backend, and GStreamer's CUDA library "
        "(libgstreamer-plugins-bad1.0-0)");

  nvmm_try_routes (cuda);

  if (cuda)
    try_transport ("transport=eglstream", "eglstream");
  else
    report ("transport=eglstream",
        "It needs the cuda backend and NVIDIA's EGL driver");
  try_transport ("transport=shm", "shm");

  if (headless) {
    g_setenv ("GST_GL_PLATFORM", "egl", FALSE);
    g_setenv ("GST_GL_WINDOW", "egl-device", FALSE);
  }
  gl = try_job (headless ?
          "OpenGL, with GST_GL_PLATFORM=egl GST_GL_WINDOW=egl-device" :
          "OpenGL",
      THROUGH_GL ("any"));
  if (gl && cuda)
    try_job (
        "OpenGL without a copy through the host", THROUGH_GL ("zero-copy"));
  else
    report ("OpenGL without a copy through the host",
        "It needs the cuda backend and NVIDIA's GL driver");

  return !cpu;
}
