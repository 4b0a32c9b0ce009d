/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-surfaceupload
 * @title: surfaceupload
 *
 * Moves frames to a device. Every gst-surface element does so by itself; this
 * one does it early, so that the branches of a tee share one upload.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=GRAY16_LE ! surfaceupload \
 *     ! tee name=t t. ! queue ! gray16convert mode=auto ! fakesink \
 *     t. ! queue ! gray16convert mode=pack ! fakesink
 * ]|
 */

#include "config.h"

#include <gst/surface/element/gstsurfacefilter.h>

#define FORMATS                                                               \
  "{ GRAY16_LE, GRAY16_BE, NV24, NV12, NV21, NV16, I420, Y444, GRAY8, RGBA, " \
  "P010_10LE, Y444_16LE }"

#define GST_TYPE_SURFACE_UPLOAD (gst_surface_upload_get_type ())
G_DECLARE_FINAL_TYPE (
    GstSurfaceUpload, gst_surface_upload, GST, SURFACE_UPLOAD, GstSurfaceFilter)

struct _GstSurfaceUpload
{
  GstSurfaceFilter parent;
};

G_DEFINE_TYPE (GstSurfaceUpload, gst_surface_upload, GST_TYPE_SURFACE_FILTER);

static gboolean
is_in_surfaces_of (const GstSurfaceFrame *frame, GstSurfaceDevice *device)
{
  for (guint i = 0; i < frame->layout.n_planes; i++) {
    if (!frame->planes[i].surface ||
        gst_surface_get_device (frame->planes[i].surface) != device)
      return FALSE;
  }
  return TRUE;
}

static gboolean
start_upload (const GstSurfaceFrame *frame, GError **error)
{
  for (guint i = 0; i < frame->layout.n_planes; i++) {
    if (!gst_surface_prefetch (
            frame->planes[i].surface, frame->planes[i].index, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_wanted_pitch (GstSurfaceFilter *filter, const GstSurfaceFrame *frame)
{
  guint align = filter->binding.pitch_align;

  for (guint i = 0;
       align > 0 && filter->output.video_meta && i < frame->layout.n_planes;
       i++) {
    const GstSurfacePlane *plane = &frame->planes[i];

    if (plane->pitch % align != 0 || plane->pitch - plane->row_bytes >= align)
      return FALSE;
  }
  return TRUE;
}

static gboolean
gst_surface_upload_forward (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    GstBuffer **outbuf, GError **error)
{
  if (!is_in_surfaces_of (in, filter->binding.device) ||
      !has_wanted_pitch (filter, in))
    return TRUE;

  if (!start_upload (in, error))
    return FALSE;
  *outbuf = gst_surface_output_share (&filter->output, in);
  return TRUE;
}

static gboolean
gst_surface_upload_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  for (guint i = 0; i < out->layout.n_planes; i++) {
    if (!gst_surface_plane_upload (&out->planes[i], &in->planes[i], error))
      return FALSE;
  }
  return TRUE;
}

static void
gst_surface_upload_class_init (GstSurfaceUploadClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstSurfaceFilterClass *filter_class = GST_SURFACE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "Surface uploader",
      "Filter/Video",
      "Moves frames to a CUDA or OpenCL device ahead of their use",
      GST_SURFACE_AUTHOR);
  gst_surface_add_pad_template (
      element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, FORMATS);
  gst_surface_add_pad_template (
      element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, FORMATS);

  filter_class->forward = gst_surface_upload_forward;
  filter_class->process = gst_surface_upload_process;
}

static void
gst_surface_upload_init (GstSurfaceUpload *self)
{
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "surfaceupload", GST_RANK_NONE, GST_TYPE_SURFACE_UPLOAD);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, surfaceupload,
    "Moves video frames to a device", plugin_init, VERSION, GST_LICENSE,
    GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
