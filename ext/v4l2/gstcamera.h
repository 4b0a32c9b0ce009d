/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A V4L2 capture device: what it offers, and its format and rate. */

#pragma once

#include "gstcameraformat.h"

#include <gst/video/video.h>
#include <linux/videodev2.h>

G_BEGIN_DECLS

typedef struct
{
  gchar *path;
  gint fd; /* which does not block */
  enum v4l2_buf_type type;
  const GstCameraFormat *format;
  guint32 fourcc;
  GstCaps *caps; /* of that format */
  GString *formats; /* the names of all that it has */

  /* The size and rate that it was found with, and then those that were set. */
  gint width, height, fps_n, fps_d;
  gsize pitch, size; /* of a frame in its buffer */
} GstCamera;

/* @pixel_format may be NULL, for the best. */
GstCamera *gst_camera_open (
    const gchar *path, const gchar *pixel_format, GError **error);
void gst_camera_close (GstCamera *camera);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCamera, gst_camera_close)

/* Asks for a pitch that is a multiple of @pitch_align, unless that is 0. */
gboolean gst_camera_configure (GstCamera *camera, const GstVideoInfo *info,
    guint pitch_align, GError **error);

/* Sets errno if it fails. */
gboolean gst_camera_ioctl (
    const GstCamera *camera, gulong request, gpointer data);

/* Sets @error by errno, for a failure to do @what, and returns FALSE. */
gboolean gst_camera_fail (
    const GstCamera *camera, const gchar *what, GError **error);

/* The sizes and rates of its format, for messages. */
gchar *gst_camera_describe_modes (const GstCamera *camera);

G_END_DECLS
