/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "common.h"

#include <dlfcn.h>
#include <unistd.h>

#define EXIT_SKIPPED 77

static CUresult (*get_proc_address) (const char *, void **, int, cuuint64_t);

void *
cuda_function (const char *name, int version)
{
  void *function = NULL;

  get_proc_address (name, &function, version, 0);
  REQUIRE (function);
  return function;
}

static void
skip (const char *missing)
{
  printf ("Skipped: this needs %s\n", missing);
  exit (EXIT_SKIPPED);
}

EGLDisplay
open_gpu (void)
{
  void *driver = dlopen ("libcuda.so.1", RTLD_LAZY);
  EGLDeviceEXT devices[16];
  EGLint n_devices = 0;
  CUcontext context;

  if (driver)
    *(void **) &get_proc_address = dlsym (driver, "cuGetProcAddress");
  if (!get_proc_address || CU_TRY (Init, 2000, 0) != CUDA_SUCCESS)
    skip ("an NVIDIA GPU");
  CU (DevicePrimaryCtxRetain, 7000, &context, 0);
  CU (CtxSetCurrent, 4000, context);

  EGL (QueryDevicesEXT, QUERYDEVICESEXT) (16, devices, &n_devices);
  for (int i = 0; i < n_devices; i++) {
    EGLAttrib cuda_device;

    if (EGL (QueryDeviceAttribEXT, QUERYDEVICEATTRIBEXT) (
            devices[i], EGL_CUDA_DEVICE_NV, &cuda_device) &&
        cuda_device == 0) {
      EGLDisplay display = eglGetPlatformDisplay (
          EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);

      REQUIRE (eglInitialize (display, NULL, NULL));
      return display;
    }
  }
  skip ("NVIDIA's EGL driver");
  return NULL;
}

EGLStreamKHR
create_stream (EGLDisplay display)
{
  static const EGLint attributes[] = { EGL_STREAM_FIFO_LENGTH_KHR, 4,
    EGL_SUPPORT_REUSE_NV, EGL_FALSE, EGL_NONE };
  EGLStreamKHR stream = EGL (CreateStreamKHR, CREATESTREAMKHR) (
      display, attributes);

  REQUIRE (stream);
  return stream;
}

void
wait_for_state (EGLDisplay display, EGLStreamKHR stream, EGLint state)
{
  EGLint current;

  for (int milliseconds = 0;; milliseconds++) {
    REQUIRE (EGL (QueryStreamKHR, QUERYSTREAMKHR) (
        display, stream, EGL_STREAM_STATE_KHR, &current));
    if (current == state)
      return;
    REQUIRE (milliseconds < 10000);
    usleep (1000);
  }
}

EGLContext
create_gl_context (EGLDisplay display, EGLConfig *config)
{
  static const EGLint wishes[] = { EGL_SURFACE_TYPE, EGL_STREAM_BIT_KHR,
    EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8,
    EGL_NONE };
  static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE };
  EGLContext context;
  EGLint n_configs;

  REQUIRE (eglChooseConfig (display, wishes, config, 1, &n_configs) &&
      n_configs > 0);
  context = eglCreateContext (display, *config, EGL_NO_CONTEXT, version);
  REQUIRE (context);
  return context;
}

uint8_t
pattern (int index, int plane, int x, int y)
{
  /* Chroma has U and V apart, and changes slowly, as GL interpolates it. */
  if (plane == 1)
    return (x % 2 ? 150 : 90) + (index + y / 64) % 20;
  return 16 + (index * 7 + x * 3 + y * 5) % 220;
}

void
require_close (int actual, int expected, int tolerance, int index, int x, int y)
{
  if (abs (actual - expected) > tolerance) {
    fprintf (stderr, "Byte %d of row %d in frame %d is %d, not %d\n", x, y,
        index, actual, expected);
    exit (1);
  }
}
