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
#include <kernels/ops/gray16-unpack.h>

GST_SURFACE_FILTER_DEFINE (GstGray16Unpack, gst_gray16_unpack, gray16unpack);

static void
gst_gray16_unpack_fixate (GstSurfaceFilter *filter, const GstStructure *input,
    GstStructure *candidate)
{
  gst_surface_samples_pass_on (input, candidate);
}

static gboolean
gst_gray16_unpack_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const Gray16UnpackParams params = { in->layout.n_planes == 2 };

  return gst_surface_launch (filter->binding.device,
      &(GstSurfaceLaunch){ &surface_op_gray16_unpack,
          { &in->planes[0], &in->planes[1], &out->planes[0] }, &params,
          in->layout.width, in->layout.height },
      error);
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
  klass->fixate = gst_gray16_unpack_fixate;
  klass->process = gst_gray16_unpack_process;
}
