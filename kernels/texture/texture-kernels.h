/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/common/kernel.h"
#include "texture.h"

/* These run on the CPU and on CUDA. OpenCL frames pass through the host on
 * their way to GL, and are smaller before conversion than after. */
extern const SurfaceKernel texture_to_rgba_kernel;
extern const SurfaceKernel texture_resample_kernel;
