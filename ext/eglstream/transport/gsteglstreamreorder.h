/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What has to be done to 4-byte pixels to make them RGBA, top row first. */

#pragma once

typedef struct
{
  int width, height;
  int swaps_red_and_blue;
  int flips;
} GstEglStreamReorder;
