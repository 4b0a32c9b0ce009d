/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The limits and values that both ends share. */

#pragma once

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_EGL_STREAM_FORMATS "{ NV12, NV24, GRAY8, GRAY16_LE, RGBA }"

/* The driver refuses the 65th different frame on one stream, whether or not the
 * others have come back. */
#define GST_EGL_STREAM_MAX_SLOTS 64
#define GST_EGL_STREAM_MAX_FIFO_LENGTH 32
/* Frames that one consumer may have: a full FIFO, and those downstream. */
#define GST_EGL_STREAM_MAX_LENT 44

typedef enum
{
  GST_EGL_STREAM_TRANSPORT_AUTO,
  GST_EGL_STREAM_TRANSPORT_EGLSTREAM,
  GST_EGL_STREAM_TRANSPORT_SHM,
  GST_EGL_STREAM_N_TRANSPORTS
} GstEglStreamTransport;

typedef enum
{
  /* Timestamps do not continue those of the frame before. */
  GST_EGL_STREAM_TIMING_RESTART = 1 << 0,
  /* Frames are sent as they happen, or are dropped when late. */
  GST_EGL_STREAM_TIMING_LIVE = 1 << 1,
} GstEglStreamTimingFlags;

/* What goes with a frame. */
typedef struct
{
  guint64 pts; /* the producer's running time */
  guint64 duration;
  guint64 offset, offset_end;
  guint64 buffer_flags;
  guint64 timing_flags;
} GstEglStreamTiming;

/* The flags that describe the picture, and not the memory. */
#define GST_EGL_STREAM_BUFFER_FLAGS                                  \
  (GST_BUFFER_FLAG_LIVE | GST_BUFFER_FLAG_DECODE_ONLY |              \
      GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC |             \
      GST_BUFFER_FLAG_CORRUPTED | GST_BUFFER_FLAG_MARKER |           \
      GST_BUFFER_FLAG_HEADER | GST_BUFFER_FLAG_GAP |                 \
      GST_BUFFER_FLAG_DROPPABLE | GST_BUFFER_FLAG_DELTA_UNIT |       \
      GST_BUFFER_FLAG_SYNC_AFTER | GST_BUFFER_FLAG_NON_DROPPABLE |   \
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | \
      GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD |   \
      GST_VIDEO_BUFFER_FLAG_MULTIPLE_VIEW |                          \
      GST_VIDEO_BUFFER_FLAG_FIRST_IN_BUNDLE)

#define GST_EGL_STREAM_LOCK_FOR_SCOPE(mutex) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (mutex)

GST_DEBUG_CATEGORY_EXTERN (gst_egl_stream_debug);

G_END_DECLS
