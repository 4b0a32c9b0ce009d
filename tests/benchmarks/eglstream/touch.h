/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The work on each side: the producer writes all of a frame, and the consumer
 * reads all of it. */

#pragma once

#define TOUCH_VALUE 0x5a5a5a5a

typedef struct
{
  int words, rows; /* a word has 16 bytes */
  int writes;
  unsigned value;
} TouchParams;

#ifndef __CUDACC__

#include <gst/surface/memory/gstsurfacework.h>

extern const unsigned char touch_image[];

/* Runs on the device where the frame is, or on @device if that is given. */
void touch_buffer (GstBuffer *buffer, const GstVideoInfo *info,
    GstSurfaceDevice *device, gboolean writes);

/* The limit: microseconds a frame for two processes with nothing between them
 * but an EGLStream, and a byte on a socket each way. Run with BARE_ARGUMENT,
 * the program must call bare_consume(). */
#define BARE_ARGUMENT "--consumer-bare"
#define BARE_DEPTH 4
gdouble bare_time (guint width, guint height);
int bare_consume (void);

#endif
