/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Input for gray16convert, and its specification in real arithmetic. */

#pragma once

#include "support/harness.h"

/* Samples that rise evenly from @low to @high, in reading order. */
TestPicture *scene_ramp (guint width, guint height, gint low, gint high);
TestPicture *scene_noise (
    guint width, guint height, gint low, gint high, guint32 seed);

/* The sample at pixel @index, in reading order. */
gint scene_get (const TestPicture *scene, guint index, gboolean is_signed);
void scene_set (TestPicture *scene, guint index, gint value);
guint scene_count (const TestPicture *scene);

typedef struct
{
  gdouble low, high;
  gboolean is_signed, invert;
  gboolean has_invalid;
  gint invalid;
} Window;

/* The nearest-rank percentiles of the scene's valid samples, into @window. */
void window_from_percentiles (
    Window *window, const TestPicture *scene, gdouble low, gdouble high);

/* The codes of black and white that the picture's caps promise. */
void picture_get_range (
    const TestPicture *picture, gdouble *black, gdouble *white);

/* Every pixel of @out is grey, and less than one code from the real value. */
void assert_windowed (
    const TestPicture *out, const TestPicture *scene, const Window *window);

/* The same for a real value for each pixel, 0..1. */
void assert_gray_levels (const TestPicture *out, const gdouble *levels);

/* One frame through a new gray16convert. @caps are the fields that its peer
 * asks for. */
TestPicture *convert_one (
    const TestPicture *scene, const gchar *settings, const gchar *caps);
