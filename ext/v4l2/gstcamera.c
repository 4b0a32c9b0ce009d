/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcamera.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacelayout.h>
#include <sys/ioctl.h>
#include <unistd.h>

gboolean
gst_camera_ioctl (const GstCamera *self, gulong request, gpointer data)
{
  return TEMP_FAILURE_RETRY (ioctl (self->fd, request, data)) == 0;
}

gboolean
gst_camera_fail (const GstCamera *self, const gchar *what, GError **error)
{
  if (errno == EBUSY)
    return GST_SURFACE_FAIL (error, RESOURCE, BUSY,
        "%s is busy: something else is capturing from it. It has the formats "
        "%s",
        self->path, self->formats->str);
  if (errno == ENODEV)
    return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
        "%s has been unplugged. It had the formats %s", self->path,
        self->formats->str);
  return GST_SURFACE_FAIL (error, RESOURCE, FAILED, "Could not %s on %s: %s",
      what, self->path, g_strerror (errno));
}

/* Without opening them, which would wake them. */
static gchar *
list_devices (void)
{
  GString *list = g_string_new (NULL);
  glob_t found = { 0 };

  glob ("/sys/class/video4linux/video*/name", 0, NULL, &found);
  for (gsize i = 0; i < found.gl_pathc; i++) {
    g_autofree gchar *folder = g_path_get_dirname (found.gl_pathv[i]);
    g_autofree gchar *name = NULL;

    if (g_file_get_contents (found.gl_pathv[i], &name, NULL, NULL))
      g_string_append_printf (list, "%s/dev%s (%s)", list->len ? ", " : "",
          strrchr (folder, '/'), g_strchomp (name));
  }
  globfree (&found);
  return g_string_free (
      list->len ? list : g_string_assign (list, "none"), FALSE);
}

static gboolean
open_device (GstCamera *self, GError **error)
{
  struct v4l2_capability capability = { 0 };
  const gchar *reason = "it captures no video by V4L2's streaming";
  GstResourceError code = GST_RESOURCE_ERROR_OPEN_READ;
  g_autofree gchar *devices = NULL;

  self->fd = open (self->path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  if (self->fd < 0) {
    code = errno == ENOENT ? GST_RESOURCE_ERROR_NOT_FOUND : code;
    reason = g_strerror (errno);
  } else if (gst_camera_ioctl (self, VIDIOC_QUERYCAP, &capability) &&
      capability.device_caps & V4L2_CAP_STREAMING &&
      capability.device_caps &
          (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) {
    self->type = capability.device_caps & V4L2_CAP_VIDEO_CAPTURE ?
        V4L2_BUF_TYPE_VIDEO_CAPTURE :
        V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
    return TRUE;
  }

  devices = list_devices ();
  g_set_error (error, GST_RESOURCE_ERROR, code,
      "Cannot use %s: %s. Video devices here: %s", self->path, reason, devices);
  return FALSE;
}

static gboolean
choose_format (GstCamera *self, const gchar *name, GError **error)
{
  const GstCameraFormat *wanted = name ? gst_camera_format_from_name (name) :
                                         NULL;

  for (struct v4l2_fmtdesc entry = { .type = self->type };
       gst_camera_ioctl (self, VIDIOC_ENUM_FMT, &entry); entry.index++) {
    g_autofree gchar *fourcc = gst_camera_fourcc_to_name (entry.pixelformat);
    const GstCameraFormat *format = gst_camera_format_from_name (fourcc);

    g_string_append_printf (
        self->formats, "%s%s", entry.index ? ", " : "", fourcc);
    if (format &&
        (name ? format == wanted : !self->format || format < self->format)) {
      self->format = format;
      self->fourcc = entry.pixelformat;
    }
  }

  if (self->format)
    return TRUE;
  if (wanted)
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "%s does not have the format %s, but only %s", self->path, name,
        self->formats->str);
  return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
      "%.100s %s no grey format of 10 to 16 bits; for others use v4l2src and "
      "gray16import. The device has %s",
      name ? name : self->path, name ? "is" : "has", self->formats->str);
}

static gboolean
is_period (struct v4l2_fract period)
{
  return period.numerator - 1 < G_MAXINT && period.denominator - 1 < G_MAXINT;
}

static void
set_rates (const GstCamera *self, GstStructure *s, guint width, guint height)
{
  struct v4l2_frmivalenum entry = {
    .pixel_format = self->fourcc, .width = width, .height = height
  };
  const struct v4l2_frmival_stepwise *range = &entry.stepwise;
  g_auto (GValue) rates = G_VALUE_INIT;

  gst_value_list_init (&rates, 0);
  for (; gst_camera_ioctl (self, VIDIOC_ENUM_FRAMEINTERVALS, &entry) &&
       is_period (entry.discrete);
       entry.index++) {
    GValue rate = G_VALUE_INIT;

    if (entry.type != V4L2_FRMIVAL_TYPE_DISCRETE && is_period (range->max) &&
        (guint64) range->min.numerator * range->max.denominator <
            (guint64) range->max.numerator * range->min.denominator)
      gst_value_set_fraction_range_full (
          g_value_init (&rate, GST_TYPE_FRACTION_RANGE),
          (gint) range->max.denominator, (gint) range->max.numerator,
          (gint) range->min.denominator, (gint) range->min.numerator);
    else
      gst_value_set_fraction (g_value_init (&rate, GST_TYPE_FRACTION),
          (gint) entry.discrete.denominator, (gint) entry.discrete.numerator);
    gst_value_list_append_and_take_value (&rates, &rate);
  }

  if (entry.index == 0)
    gst_structure_set (
        s, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
  else
    gst_structure_set_value (s, "framerate",
        entry.index == 1 ? gst_value_list_get_value (&rates, 0) : &rates);
}

static void
set_side (GstStructure *s, const gchar *field, guint min, guint max)
{
  if (min < max)
    gst_structure_set (
        s, field, GST_TYPE_INT_RANGE, min, MIN (max, G_MAXINT), NULL);
  else
    gst_structure_set (s, field, G_TYPE_INT, min, NULL);
}

/* A size between the driver's steps is found out when it is set. */
static void
add_sizes (GstCamera *self, struct v4l2_frmsize_stepwise sizes)
{
  GstStructure *s = gst_camera_format_to_structure (self->format);

  set_side (s, "width", sizes.min_width, sizes.max_width);
  set_side (s, "height", sizes.min_height, sizes.max_height);
  set_rates (self, s, sizes.min_width, sizes.min_height);
  gst_caps_append_structure (self->caps, s);
}

static void
list_modes (GstCamera *self)
{
  struct v4l2_frmsizeenum entry = { .pixel_format = self->fourcc };
  const struct v4l2_frmsize_discrete *one = &entry.discrete;

  for (; gst_camera_ioctl (self, VIDIOC_ENUM_FRAMESIZES, &entry); entry.index++)
    add_sizes (self,
        entry.type != V4L2_FRMSIZE_TYPE_DISCRETE ?
            entry.stepwise :
            (struct v4l2_frmsize_stepwise){
                one->width, one->width, 1, one->height, one->height, 1 });
  if (entry.index == 0)
    add_sizes (self,
        (struct v4l2_frmsize_stepwise){
            1, GST_SURFACE_MAX_SIZE, 1, 1, GST_SURFACE_MAX_SIZE, 1 });
}

/* The size and the pixel format lie in the same place for both kinds of device.
 */
static void
take_format (GstCamera *self, const struct v4l2_format *format)
{
  const struct v4l2_plane_pix_format *plane = format->fmt.pix_mp.plane_fmt;
  const gboolean planar = V4L2_TYPE_IS_MULTIPLANAR (self->type);

  self->width = (gint) format->fmt.pix.width;
  self->height = (gint) format->fmt.pix.height;
  self->pitch = planar ? plane->bytesperline : format->fmt.pix.bytesperline;
  self->size = planar ? plane->sizeimage : format->fmt.pix.sizeimage;
  if (self->pitch == 0 && self->height > 0)
    self->pitch = self->size / self->height;
}

static void
read_rate (GstCamera *self)
{
  struct v4l2_streamparm stream = { .type = self->type };
  const struct v4l2_fract *period = &stream.parm.capture.timeperframe;
  const gboolean known = gst_camera_ioctl (self, VIDIOC_G_PARM, &stream) &&
      is_period (*period);

  self->fps_n = known ? (gint) period->denominator : 0;
  self->fps_d = known ? (gint) period->numerator : 1;
}

GstCamera *
gst_camera_open (const gchar *path, const gchar *pixel_format, GError **error)
{
  g_autoptr (GstCamera) self = g_new (GstCamera, 1);
  struct v4l2_format format = { 0 };

  *self = (GstCamera){ g_strdup (path), -1, .caps = gst_caps_new_empty (),
    .formats = g_string_new (NULL) };
  if (!open_device (self, error) || !choose_format (self, pixel_format, error))
    return NULL;

  list_modes (self);
  format.type = self->type;
  if (gst_camera_ioctl (self, VIDIOC_G_FMT, &format))
    take_format (self, &format);
  read_rate (self);
  return g_steal_pointer (&self);
}

void
gst_camera_close (GstCamera *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->path);
  gst_caps_unref (self->caps);
  g_string_free (self->formats, TRUE);
  g_free (self);
}

static gboolean
set_format (
    GstCamera *self, const GstVideoInfo *info, guint pitch, GError **error)
{
  struct v4l2_format format = { self->type,
    .fmt.pix = { info->width, info->height, self->fourcc, V4L2_FIELD_NONE } };
  g_autofree gchar *name = NULL;

  if (V4L2_TYPE_IS_MULTIPLANAR (self->type)) {
    format.fmt.pix_mp.num_planes = 1;
    format.fmt.pix_mp.plane_fmt[0].bytesperline = pitch;
  } else {
    format.fmt.pix.bytesperline = pitch;
  }
  if (!gst_camera_ioctl (self, VIDIOC_S_FMT, &format))
    return gst_camera_fail (self, "set the format", error);

  take_format (self, &format);
  name = gst_camera_fourcc_to_name (format.fmt.pix.pixelformat);
  if (self->width != info->width || self->height != info->height ||
      format.fmt.pix.pixelformat != self->fourcc)
    return GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
        "%s cannot give %dx%d %s; its nearest is %dx%d %s", self->path,
        info->width, info->height, self->format->name, self->width,
        self->height, name);
  if (8 * self->pitch < (gsize) self->width *
              (self->format->packing ? self->format->bits : 16) ||
      self->size < self->pitch * self->height)
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "The driver of %s gives %dx%d %s too little room: %zu bytes a row, and "
        "%zu in all",
        self->path, self->width, self->height, name, self->pitch, self->size);
  return TRUE;
}

gboolean
gst_camera_configure (GstCamera *self, const GstVideoInfo *info,
    guint pitch_align, GError **error)
{
  struct v4l2_streamparm stream = { self->type,
    .parm.capture.timeperframe = { info->fps_d, info->fps_n } };

  if (!set_format (self, info, 0, error) ||
      (pitch_align && self->pitch % pitch_align &&
          !set_format (self, info,
              (self->pitch / pitch_align + 1) * pitch_align, error)))
    return FALSE;

  /* Many sensors have a rate that this cannot set. */
  if (info->fps_n > 0)
    gst_camera_ioctl (self, VIDIOC_S_PARM, &stream);
  read_rate (self);
  return TRUE;
}

gchar *
gst_camera_describe_modes (const GstCamera *self)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < gst_caps_get_size (self->caps); i++) {
    const GstStructure *s = gst_caps_get_structure (self->caps, i);
    g_autofree gchar *width = gst_value_serialize (
        gst_structure_get_value (s, "width"));
    g_autofree gchar *height = gst_value_serialize (
        gst_structure_get_value (s, "height"));
    g_autofree gchar *rates = gst_value_serialize (
        gst_structure_get_value (s, "framerate"));

    g_string_append_printf (
        text, "%s%sx%s at %s", i ? "; " : "", width, height, rates);
  }
  g_string_replace (text, "(fraction)", "", 0);
  return g_string_free (text, FALSE);
}
