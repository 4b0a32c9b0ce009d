/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The memory kinds of this build. */

#include "config.h"

#include <gst/surface/memory/gstsurfacekind.h>

extern const GstSurfaceKind gst_surface_cuda_memory_kind;
extern const GstSurfaceKind gst_surface_nvmm_kind;

const GstSurfaceKind *const gst_surface_kinds[] = {
#ifdef HAVE_CUDA_MEMORY
  &gst_surface_cuda_memory_kind,
#endif
  &gst_surface_nvmm_kind,
  NULL,
};
