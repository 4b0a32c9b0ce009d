/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/gray16/gray16-gpu.h"
#include "kernels/gray16/gray16-stats-gpu.h"
