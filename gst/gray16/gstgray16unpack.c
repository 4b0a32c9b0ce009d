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

#include <gst/surface/element/gstsurfacefilter.h>
#include "kernels/gray16/gray16.h"

GST_SURFACE_FILTER_DEFINE (GstGray16Unpack, gst_gray16_unpack, gray16unpack);

static gboolean
gst_gray16_unpack_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const GstVideoInfo *info = &filter->in;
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
gst_gray16_unpack_class_init (GstSurfaceFilterClass *klass)
{
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "16-bit grey unpacker", "Filter/Converter/Video",
      "Restores the samples that gray16convert mode=pack stored",
      GST_SURFACE_AUTHOR);
  gst_surface_filter_class_set_formats (klass, "{ NV24, Y444 }", "GRAY16_LE");
  klass->changes.format = GST_SURFACE_CHANGE_FREELY;
  klass->process = gst_gray16_unpack_process;
}
