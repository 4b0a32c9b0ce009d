/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the examples share. The far side of each stream is plain CUDA or GL. */

#pragma once

#define EGL_NO_X11
#include <cudaEGL.h>
#include <cudaEGLTypedefs.h>
#include <cudaTypedefs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 322
#define HEIGHT 242
#define N_FRAMES 100

#define REQUIRE(condition)                                                     \
  do {                                                                         \
    if (!(condition)) {                                                        \
      fprintf (stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit (1);                                                                \
    }                                                                          \
  } while (0)

/* CU (MemAlloc, 3020, ...) calls cuMemAlloc. The driver is looked up at run
 * time only because the toolkit's stub library lacks the EGL functions. */
#define CU_TRY(name, version, ...)                                    \
  ((PFN_cu##name##_v##version) cuda_function ("cu" #name, version)) ( \
      __VA_ARGS__)
#define CU(name, version, ...) \
  REQUIRE (CU_TRY (name, version, __VA_ARGS__) == CUDA_SUCCESS)
void *cuda_function (const char *name, int version);

#define EGL(name, upper) ((PFNEGL##upper##PROC) eglGetProcAddress ("egl" #name))

/* Makes the first GPU's primary CUDA context current, which is the one that the
 * elements use, and returns a headless display on that GPU. */
EGLDisplay open_gpu (void);

/* A FIFO that gives no frame twice. */
EGLStreamKHR create_stream (EGLDisplay display);
void wait_for_state (EGLDisplay display, EGLStreamKHR stream, EGLint state);

/* An OpenGL ES 3 context that can draw to a stream; not yet current. */
EGLContext create_gl_context (EGLDisplay display, EGLConfig *config);

/* The test picture: byte @x of row @y in @plane of frame @index. */
uint8_t pattern (int index, int plane, int x, int y);

/* Exits, and says where, unless a byte is right. */
void require_close (
    int actual, int expected, int tolerance, int index, int x, int y);

/* The near side, in pipeline.c. */

typedef struct _GstElement GstElement;

/* Plays "appsrc ! eglstreamsink", which sends N_FRAMES of the pattern. */
GstElement *start_sink (
    EGLDisplay display, EGLStreamKHR stream, const char *caps);

/* Plays "eglstreamsrc ! appsink". The source is connected when this returns. */
GstElement *start_source (EGLDisplay display, EGLStreamKHR stream);

/* Checks the format and every byte of the source's next frame. */
typedef uint8_t (*PatternFunc) (int index, int plane, int x, int y);
void check_next_frame (
    GstElement *pipeline, const char *format, PatternFunc expected, int index);

/* Waits for EOS, and frees the pipeline. */
void finish (GstElement *pipeline);
