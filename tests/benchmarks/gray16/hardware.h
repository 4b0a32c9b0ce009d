/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What CUDA hardware can do with no GStreamer in the way, in microseconds for a
 * frame of @pixels. The cuda backend must be open. */

#pragma once

#include "config.h"

#include <glib.h>
#include <math.h>

#ifdef HAVE_CUDA

/* A bare luma-only kernel, launched back to back. */
gdouble limit_kernel (gsize pixels);

/* The same straight on pinned host memory, with a wait for each frame. */
gdouble limit_pinned_kernel (gsize pixels);

/* A bare kernel that reads @bits for each pixel, and writes 16. */
gdouble limit_unpacking (gsize pixels, guint bits);

/* Pinned transfers, 2 bytes a pixel up and 1 down, overlapped. */
gdouble limit_transfers (gsize pixels);

#else
#define limit_kernel(pixels) NAN
#define limit_pinned_kernel(pixels) NAN
#define limit_transfers(pixels) NAN
#endif
