/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for libnvbufsurface, for tests only. It is as awkward as the real
 * one is allowed to be: each plane has its own pitch and its own mapping, a
 * surface array's dataPtr is poison, and a mapping is stale until it is synced.
 * A call that breaks a rule aborts. It shows nothing of what a Jetson does. */

#pragma once

#include <gst/surface/device/gstsurfacedevice.h>
#include <gst/video/video.h>

typedef enum
{
  STAND_IN_ORIN,
  STAND_IN_THOR, /* only in the later ABI */
  STAND_IN_DESKTOP
} StandInBoard;

/* Zeroed, it is an Orin on which EGL fails. */
typedef struct
{
  StandInBoard board;
  /* A CUDA device, whose memory then holds the pixels. */
  GstSurfaceDevice *gpu;
  /* A desktop GPU has EGL images of one block-linear plane only. With this they
   * are the driver's; otherwise CUDA's three calls on them are stood in for. */
  gboolean real_egl;
  /* This call, such as "Create", fails after @n_spared successes. With
   * "coherence", the CPU's writes are lost in silence. */
  const gchar *failing;
  guint n_spared;
} StandInSetup;

typedef struct
{
  gint live; /* surfaces, mappings and registrations */
  gint created, attached; /* totals of the first, and of mappings */
  gint color; /* of the newest surface */
} StandInCounts;

/* While nothing is live. It also resets the counts. */
void stand_in_set_up (const StandInSetup *setup);
StandInCounts stand_in_count (void);

/* Why real_egl, or block-linear NV12 on Thor, cannot be had; else NULL. */
const gchar *stand_in_probe_egl (void);
const gchar *stand_in_probe_planar_arrays (void);

/* Memory as NVIDIA's elements make it. Each map gives a passing copy. */
GstMemory *stand_in_memory_new (
    const GstVideoInfo *info, gboolean block_linear);

/* What hardware does, past the CPU's mappings and waiting for nobody. Reading
 * applies the encoder's rules to @buffer. */
void stand_in_write (GstBuffer *buffer, const GstVideoFrame *frame);
void stand_in_read (GstBuffer *buffer, GstVideoFrame *frame);

/* Registers nvmmstandin, which converts to and from NVMM by those two. */
gboolean stand_in_register_element (GstPlugin *plugin);
