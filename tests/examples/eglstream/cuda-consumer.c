/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plain CUDA consumer acquires NV12 frames from eglstreamsink. */

#include "common.h"

static void
check_frame (const CUeglFrame *frame, int index, CUstream stream)
{
  static uint8_t pixels[HEIGHT][WIDTH];

  REQUIRE (frame->width == WIDTH && frame->height == HEIGHT);
  REQUIRE (frame->planeCount == 2);

  /* Each plane has its own address. U comes first, although the driver calls
   * the format YVU. */
  for (int plane = 0; plane < 2; plane++) {
    const CUDA_MEMCPY2D copy = {
      .srcMemoryType = CU_MEMORYTYPE_DEVICE,
      .srcDevice = (uintptr_t) frame->frame.pPitch[plane],
      .srcPitch = frame->pitch,
      .dstMemoryType = CU_MEMORYTYPE_HOST,
      .dstHost = pixels,
      .dstPitch = WIDTH,
      .WidthInBytes = WIDTH,
      .Height = HEIGHT >> plane,
    };

    CU (Memcpy2DAsync, 3020, &copy, stream);
    CU (StreamSynchronize, 2000, stream);
    for (int y = 0; y < HEIGHT >> plane; y++) {
      for (int x = 0; x < WIDTH; x++)
        require_close (
            pixels[y][x], pattern (index, plane, x, y), 0, index, x, y);
    }
  }
}

int
main (void)
{
  EGLDisplay display = open_gpu ();
  EGLStreamKHR egl_stream = create_stream (display);
  CUeglStreamConnection connection;
  GstElement *pipeline;
  CUstream stream;

  CU (StreamCreate, 2000, &stream, CU_STREAM_NON_BLOCKING);
  CU (EGLStreamConsumerConnect, 7000, &connection, egl_stream);
  pipeline = start_sink (display, egl_stream, "video/x-raw,format=NV12");

  /* The sink connects with its first frame; acquiring fails until then. */
  wait_for_state (
      display, egl_stream, EGL_STREAM_STATE_NEW_FRAME_AVAILABLE_KHR);

  for (int i = 0; i < N_FRAMES; i++) {
    CUgraphicsResource resource;
    CUeglFrame frame;

    CU (EGLStreamConsumerAcquireFrame, 7000, &connection, &resource, &stream,
        10000000);
    CU (GraphicsResourceGetMappedEglFrame, 7000, &frame, resource, 0, 0);
    check_frame (&frame, i, stream);
    CU (EGLStreamConsumerReleaseFrame, 7000, &connection, resource, &stream);
  }

  finish (pipeline);
  CU (EGLStreamConsumerDisconnect, 7000, &connection);
  CU (StreamDestroy, 4000, stream);
  EGL (DestroyStreamKHR, DESTROYSTREAMKHR) (display, egl_stream);

  printf ("%d frames at a CUDA consumer were exact\n", N_FRAMES);
  return 0;
}
