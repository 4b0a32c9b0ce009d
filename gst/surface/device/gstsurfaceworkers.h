/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The threads that share the CPU's work. */

#pragma once

#include <glib.h>

#include "kernels/runtime/op.h"

G_BEGIN_DECLS

/* Runs @func on slices of @whole, at the best instruction set. */
void gst_surface_cpu_run (
    SurfaceCpuFunc func, SurfaceSlice whole, guint n_threads);

/* How many threads are worth waking to move @bytes. */
guint gst_surface_cpu_choose_threads (gsize bytes);

SurfaceSimdLevel gst_surface_cpu_get_simd_level (void);

G_END_DECLS
