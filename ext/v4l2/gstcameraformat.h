/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The V4L2 pixel formats that are grey of more than 8 bits, or pass for it. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef struct
{
  const gchar *name; /* the fourcc, as v4l2-ctl prints it */
  gint bits;
  const gchar *packing; /* as gray16import calls it; NULL for two bytes each */
  gboolean is_depth;
} GstCameraFormat;

/* Finds a fourcc with or without its spaces; NULL if it is none of ours. Of two
 * formats, the one at the lower address is the better. */
const GstCameraFormat *gst_camera_format_from_name (const gchar *name);

/* Of any V4L2 format. */
gchar *gst_camera_fourcc_to_name (guint32 fourcc);

/* Caps with no size or rate. */
GstStructure *gst_camera_format_to_structure (const GstCameraFormat *format);

G_END_DECLS
