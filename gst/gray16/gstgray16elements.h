/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/surface/element/gstsurfacefilter.h>

G_BEGIN_DECLS

#define GST_TYPE_GRAY16_CONVERT (gst_gray16_convert_get_type ())
G_DECLARE_FINAL_TYPE (
    GstGray16Convert, gst_gray16_convert, GST, GRAY16_CONVERT, GstSurfaceFilter)
GST_ELEMENT_REGISTER_DECLARE (gray16convert);

#define GST_TYPE_GRAY16_UNPACK (gst_gray16_unpack_get_type ())
G_DECLARE_FINAL_TYPE (
    GstGray16Unpack, gst_gray16_unpack, GST, GRAY16_UNPACK, GstSurfaceFilter)
GST_ELEMENT_REGISTER_DECLARE (gray16unpack);

G_END_DECLS
