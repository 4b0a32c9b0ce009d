/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tests of surfacekernel share. */

#pragma once

#include "support/harness.h"

#define COMPILING "on:opencl,cuda"
#define PIXEL "void pixel(image in, image out, int x, int y) "
#define GAIN_SOURCE PIXEL "{ store(out, 0, load(in, 0, x, y) * gain); }"

/* Launch-line settings that run @source, or the example in @file.
 * SURFACE_KERNELS overrides the folder of the examples. */
gchar *kernel_source (const gchar *source);
gchar *kernel_example (const gchar *file);

/* A harness around a surfacekernel called k. @rest follows it in the line. */
GstHarness *kernel_harness_new (const gchar *source, const gchar *rest);

gboolean kernel_backend_is_gpu (void);

/* load() and sample() as the manual defines them. */
gdouble reference_load (const TestPicture *in, guint c, gint64 x, gint64 y);
gdouble reference_sample (const TestPicture *in, guint c, gdouble x, gdouble y);

/* What a kernel stores in component @c at @x, @y of the full frame, or NAN if
 * it stores nothing. */
typedef gdouble (*Reference) (
    const TestPicture *in, const GstVideoInfo *out, guint c, gint x, gint y);

/* Compares @out, in the format and size that it has, with @reference. */
void assert_matches (const TestPicture *out, const TestPicture *in,
    Reference reference, guint tolerance);

typedef struct
{
  const gchar *settings; /* of the element */
  GstVideoFormat in, out;
  Reference reference;
  guint tolerance;
  void (*prepare) (TestPicture *in); /* optional: changes the random input */
} KernelCase;

/* Runs a kernel at several odd sizes, with tight and with padded rows. */
void check_kernel (const KernelCase *kernel);
