/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gray16unpack
 * @title: gray16unpack
 *
 * Restores the 16-bit samples that `gray16convert mode=pack` put into 8-bit
 * 4:4:4 frames: Y is the high byte and U the low.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=packed.mkv ! decodebin ! gray16unpack \
 *     ! filesink location=frames.gray16le
 * ]|
 */

#include "config.h"

#include "gstgray16elements.h"

#include "kernels/gray16/gray16.h"

struct _GstGray16Unpack
{
  GstSurfaceFilter parent;
};

G_DEFINE_TYPE (GstGray16Unpack, gst_gray16_unpack, GST_TYPE_SURFACE_FILTER);
GST_ELEMENT_REGISTER_DEFINE (
    gray16unpack, "gray16unpack", GST_RANK_NONE, GST_TYPE_GRAY16_UNPACK);

static gboolean
gst_gray16_unpack_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const GstVideoInfo *info = &filter->input.info;
  const Gray16UnpackParams params = { info->width, info->height,
    GST_VIDEO_INFO_COMP_PSTRIDE (info, 1) };
  const GstSurfaceLaunch launch = {
    .kernel = &gray16_unpack_kernel,
    .uses = { { &out->planes[0], GST_SURFACE_ACCESS_WRITE },
        { &in->planes[0], GST_SURFACE_ACCESS_READ },
        { &in->planes[1], GST_SURFACE_ACCESS_READ } },
    .n_uses = 3,
    .params = &params,
    .params_size = sizeof params,
    .grid = GRAY16_GRID (params.width, params.height),
  };

  return gst_surface_launch (filter->binding.device, &launch, error);
}

static void
gst_gray16_unpack_class_init (GstGray16UnpackClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstSurfaceFilterClass *filter_class = GST_SURFACE_FILTER_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "16-bit grey unpacker",
      "Filter/Converter/Video",
      "Restores the samples that gray16convert mode=pack stored",
      GST_SURFACE_AUTHOR);
  gst_surface_add_pad_template (
      element_class, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, "{ NV24, Y444 }");
  gst_surface_add_pad_template (
      element_class, "src", GST_PAD_SRC, GST_PAD_ALWAYS, "GRAY16_LE");

  filter_class->changes_format = TRUE;
  filter_class->process = gst_gray16_unpack_process;
}

static void
gst_gray16_unpack_init (GstGray16Unpack *self)
{
}
