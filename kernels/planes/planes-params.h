/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "kernels/common/portable.h"

typedef struct
{
  int32_t width, height; /* in pairs of samples */
  uint32_t size; /* of a sample: 1 or 2 bytes */
  /* Which of the separate planes exist. Splitting skips a missing one, and
   * merging takes it as @neutral. */
  uint32_t has_first, has_second;
  uint32_t neutral;
} PlanesParams;
