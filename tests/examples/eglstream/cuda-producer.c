/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A plain CUDA producer presents NV12 frames to eglstreamsrc. */

#include "common.h"

#define PITCH 512 /* one pitch serves both planes */
#define N_SLOTS 4

static CUeglFrame
allocate_frame (void)
{
  CUeglFrame frame = {
    .width = WIDTH,
    .height = HEIGHT,
    .depth = 1,
    .pitch = PITCH,
    .planeCount = 2,
    .numChannels = 1,
    .frameType = CU_EGL_FRAME_TYPE_PITCH,
    .eglColorFormat = CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR,
    .cuFormat = CU_AD_FORMAT_UNSIGNED_INT8,
  };

  for (int plane = 0; plane < 2; plane++) {
    CUdeviceptr memory;

    CU (MemAlloc, 3020, &memory, PITCH * (HEIGHT >> plane));
    frame.frame.pPitch[plane] = (void *) (uintptr_t) memory;
  }
  return frame;
}

static void
draw (const CUeglFrame *frame, int index, CUstream stream)
{
  static uint8_t pixels[HEIGHT][PITCH];

  for (int plane = 0; plane < 2; plane++) {
    for (int y = 0; y < HEIGHT >> plane; y++) {
      for (int x = 0; x < WIDTH; x++)
        pixels[y][x] = pattern (index, plane, x, y);
    }
    CU (MemcpyHtoDAsync, 3020, (uintptr_t) frame->frame.pPitch[plane], pixels,
        PITCH * (HEIGHT >> plane), stream);
  }
}

/* One of @frames that the consumer has released. */
static CUeglFrame *
take_back (
    CUeglStreamConnection *connection, CUeglFrame *frames, CUstream stream)
{
  CUeglFrame returned;
  CUresult result;
  int slot = 0;

  do {
    result = CU_TRY (
        EGLStreamProducerReturnFrame, 7000, connection, &returned, &stream);
  } while (result == CUDA_ERROR_LAUNCH_TIMEOUT);
  REQUIRE (result == CUDA_SUCCESS);

  while (frames[slot].frame.pPitch[0] != returned.frame.pPitch[0])
    REQUIRE (++slot < N_SLOTS);
  return &frames[slot];
}

int
main (void)
{
  EGLDisplay display = open_gpu ();
  EGLStreamKHR egl_stream = create_stream (display);
  GstElement *pipeline = start_source (display, egl_stream);
  CUeglStreamConnection connection;
  CUeglFrame frames[N_SLOTS];
  CUstream stream;

  CU (StreamCreate, 2000, &stream, CU_STREAM_NON_BLOCKING);
  CU (EGLStreamProducerConnect, 7000, &connection, egl_stream, WIDTH, HEIGHT);
  for (int i = 0; i < N_SLOTS; i++)
    frames[i] = allocate_frame ();

  for (int i = 0; i < N_FRAMES; i++) {
    CUeglFrame *frame = i < N_SLOTS ? &frames[i] :
                                      take_back (&connection, frames, stream);

    draw (frame, i, stream);
    CU (EGLStreamProducerPresentFrame, 7000, &connection, *frame, &stream);
    check_next_frame (pipeline, "NV12", pattern, i);
  }

  /* Disconnecting is the source's EOS. Only then may the frames be freed. */
  CU (EGLStreamProducerDisconnect, 7000, &connection);
  finish (pipeline);
  for (int i = 0; i < 2 * N_SLOTS; i++)
    CU (MemFree, 3020, (uintptr_t) frames[i / 2].frame.pPitch[i % 2]);
  CU (StreamDestroy, 4000, stream);
  EGL (DestroyStreamKHR, DESTROYSTREAMKHR) (display, egl_stream);

  printf ("%d frames from a CUDA producer were exact\n", N_FRAMES);
  return 0;
}
