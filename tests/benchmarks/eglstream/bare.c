/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The same kernels over an EGLStream, with no GStreamer in the loop. */

#include <ext/eglstream/transport/gsteglstreamdriver.h>
#include <gio/gio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/bench.h"
#include "touch.h"

#define cu gst_surface_cu
#define driver gst_egl_stream_driver

#define SOCKET_FD 3
#define STREAM_FD 4

#define MUST(call)           \
  G_STMT_START               \
  {                          \
    if ((call) != 0)         \
      g_error ("%s", #call); \
  }                          \
  G_STMT_END

typedef struct
{
  GstSurfaceDevice *device;
  EGLDisplay display;
  CUstream stream;
  CUfunction kernel;
  CUeglStreamConnection connection;
  int socket;
  CUeglFrame frames[BARE_DEPTH];
} End;

static void
end_open (End *end)
{
  CUmodule module;

  end->device = gst_surface_device_open (GST_SURFACE_BACKEND_CUDA, -1, NULL);
  end->display = gst_egl_stream_driver_get_display (end->device, NULL);
  end->stream = gst_surface_queue_get_handle (
      gst_surface_lane_get_queue (
          gst_surface_lane_find (end->device, NULL), GST_SURFACE_ON_DEVICE),
      NULL);
  MUST (!end->display || !gst_surface_cuda_enter (end->device));
  MUST (cu.ModuleLoadData (&module, touch_image));
  MUST (cu.ModuleGetFunction (&end->kernel, module, "touch"));
}

static void
tell (End *end)
{
  MUST (write (end->socket, "", 1) != 1);
}

static gboolean
hear (End *end)
{
  char byte;

  return read (end->socket, &byte, 1) == 1;
}

static void
touch (End *end, CUeglFrame *frame, gboolean writes)
{
  for (guint i = 0; i < 2; i++) {
    TouchParams params = { (int) frame->width / 16, (int) frame->height >> i,
      writes, TOUCH_VALUE };
    gpointer args[] = { &frame->frame.pPitch[i], &frame->pitch, &params };

    MUST (cu.LaunchKernel (end->kernel, (params.words + 31) / 32,
        (params.rows + 7) / 8, 1, 32, 8, 1, 0, end->stream, args, NULL));
  }
}

int
bare_consume (void)
{
  End end = { .socket = SOCKET_FD };

  end_open (&end);
  MUST (driver.EGLStreamConsumerConnect (&end.connection,
      driver.CreateStreamFromFileDescriptorKHR (end.display, STREAM_FD)));

  for (tell (&end); hear (&end); tell (&end)) {
    CUgraphicsResource resource;
    CUeglFrame frame;

    MUST (driver.EGLStreamConsumerAcquireFrame (
        &end.connection, &resource, &end.stream, G_USEC_PER_SEC));
    MUST (driver.GraphicsResourceGetMappedEglFrame (&frame, resource, 0, 0));
    touch (&end, &frame, FALSE);
    MUST (driver.EGLStreamConsumerReleaseFrame (
        &end.connection, resource, &end.stream));
  }
  return driver.EGLStreamConsumerDisconnect (&end.connection);
}

static void
produce (guint first, guint n_frames, gpointer data)
{
  End *end = data;

  for (guint i = 0; i < n_frames + BARE_DEPTH; i++) {
    CUeglFrame returned, *frame = &end->frames[i % BARE_DEPTH];

    if (i >= BARE_DEPTH)
      MUST (!hear (end) ||
          driver.EGLStreamProducerReturnFrame (
              &end->connection, &returned, &end->stream));
    if (i < n_frames) {
      touch (end, frame, TRUE);
      MUST (driver.EGLStreamProducerPresentFrame (
          &end->connection, *frame, &end->stream));
      tell (end);
    }
  }
}

static GSubprocess *
start_consumer (End *end, EGLStreamKHR stream)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (0);
  int sockets[2];

  MUST (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets));
  end->socket = sockets[0];
  g_subprocess_launcher_take_fd (launcher, sockets[1], SOCKET_FD);
  g_subprocess_launcher_take_fd (launcher,
      driver.GetStreamFileDescriptorKHR (end->display, stream), STREAM_FD);
  return g_subprocess_launcher_spawn (
      launcher, NULL, "/proc/self/exe", BARE_ARGUMENT, NULL);
}

gdouble
bare_time (guint width, guint height)
{
  static const EGLint attributes[] = { EGL_STREAM_FIFO_LENGTH_KHR, BARE_DEPTH,
    EGL_SUPPORT_REUSE_NV, EGL_FALSE, EGL_NONE };
  g_autoptr (GSubprocess) consumer = NULL;
  EGLStreamKHR stream;
  End end = { NULL };
  gdouble us;

  end_open (&end);
  stream = driver.CreateStreamKHR (end.display, attributes);
  consumer = start_consumer (&end, stream);
  MUST (!hear (&end) ||
      driver.EGLStreamProducerConnect (
          &end.connection, stream, (EGLint) width, (EGLint) height));

  for (guint i = 0; i < BARE_DEPTH; i++) {
    CUdeviceptr memory;

    MUST (cu.MemAlloc (&memory, width * height * 3 / 2));
    end.frames[i] = (CUeglFrame){
      .frame.pPitch = { (gpointer) (guintptr) memory,
          (gpointer) (guintptr) (memory + width * height) },
      .width = width,
      .height = height,
      .depth = 1,
      .pitch = width,
      .planeCount = 2,
      .numChannels = 1,
      .frameType = CU_EGL_FRAME_TYPE_PITCH,
      .eglColorFormat = CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR,
      .cuFormat = CU_AD_FORMAT_UNSIGNED_INT8,
    };
  }
  us = bench_function (produce, &end);

  close (end.socket);
  g_subprocess_wait (consumer, NULL, NULL);
  driver.EGLStreamProducerDisconnect (&end.connection);
  driver.DestroyStreamKHR (end.display, stream);
  for (guint i = 0; i < BARE_DEPTH; i++)
    cu.MemFree ((guintptr) end.frames[i].frame.pPitch[0]);
  gst_surface_cuda_leave (TRUE);
  gst_object_unref (end.device);
  return us;
}
