/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/picture.h"

/* Frame @index of an H.264 stream of raw (I_PCM) macroblocks, which decodes
 * exactly and needs no encoder. @picture is 4:2:0, in whole macroblocks. */
GstBuffer *h264_encode (const TestPicture *picture, guint index);
