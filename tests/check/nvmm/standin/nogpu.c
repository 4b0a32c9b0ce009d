/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For builds without CUDA, where no setup has a GPU. */

#include "private.h"

void
gpu_set_up (void)
{
  g_assert_not_reached ();
}

void
gpu_allocate (Surface *surface)
{
  g_assert_not_reached ();
}

void
gpu_free (Surface *surface)
{
  g_assert_not_reached ();
}

void
gpu_copy (Surface *surface, guint plane, guint8 *host, gsize pitch,
    gsize row_bytes, guint rows, gboolean to_gpu)
{
  g_assert_not_reached ();
}

gpointer
gpu_make_egl_image (Surface *surface)
{
  g_assert_not_reached ();
}

void
gpu_free_egl_image (gpointer image)
{
  g_assert_not_reached ();
}
