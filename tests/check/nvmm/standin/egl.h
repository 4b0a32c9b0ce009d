/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Real EGL images, of GL textures on a CUDA GPU. */

#pragma once

#include <glib.h>

typedef struct
{
  gpointer display, context, image;
} StandInEglImage;

/* Of tight rows with 1 or 4 bytes a pixel. NULL without NVIDIA's EGL. */
StandInEglImage *stand_in_egl_image_new (gint cuda_device, guint width,
    guint height, guint pixel_bytes, const guint8 *pixels);
void stand_in_egl_image_free (StandInEglImage *image);

guint stand_in_egl_error (void);
