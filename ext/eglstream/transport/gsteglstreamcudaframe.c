/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamcudaframe.h"

#include <kernels/ops/rgba-reorder.h>

#include <gst/surface/memory/gstsurfacememory.h>

#define cu gst_surface_cu

typedef struct
{
  CUeglColorFormat color;
  GstVideoFormat format;
  GstVideoColorMatrix matrix;
  GstVideoColorRange range;
} ColorFormat;

#define YUV(name, format, matrix, range)                               \
  {                                                                    \
    CU_EGL_COLOR_FORMAT_##name, GST_VIDEO_FORMAT_##format,             \
        GST_VIDEO_COLOR_MATRIX_##matrix, GST_VIDEO_COLOR_RANGE_##range \
  }
#define PLAIN(name, video_format)             \
  {                                           \
    .color = CU_EGL_COLOR_FORMAT_##name,      \
    .format = GST_VIDEO_FORMAT_##video_format \
  }

/* A format is presented as its first entry that fits. U comes first in what is
 * presented as YUV. A consumer is told YVU for those frames and YUV for the
 * others, and as CUDA's headers describe the names the other way round, both
 * are taken as U first. GRAY8 fails as L or R. */
static const ColorFormat color_formats[] = {
  YUV (YUV420_SEMIPLANAR, NV12, BT601, 16_235),
  YUV (YUV420_SEMIPLANAR_ER, NV12, BT601, 0_255),
  YUV (YUV420_SEMIPLANAR_709, NV12, BT709, 16_235),
  YUV (YUV420_SEMIPLANAR_2020, NV12, BT2020, 16_235),
  YUV (YUV444_SEMIPLANAR, NV24, BT601, 16_235),
  YUV (YUV444_SEMIPLANAR_ER, NV24, BT601, 0_255), PLAIN (Y, GRAY8),
  PLAIN (L, GRAY16_LE), PLAIN (ABGR, RGBA),

  YUV (YVU420_SEMIPLANAR, NV12, BT601, 16_235),
  YUV (YVU420_SEMIPLANAR_ER, NV12, BT601, 0_255),
  YUV (YVU420_SEMIPLANAR_709, NV12, BT709, 16_235),
  YUV (YVU420_SEMIPLANAR_2020, NV12, BT2020, 16_235),
  YUV (YVU444_SEMIPLANAR, NV24, BT601, 16_235),
  YUV (YVU444_SEMIPLANAR_ER, NV24, BT601, 0_255),
  PLAIN (ARGB, RGBA), /* the bytes are B, G, R, A */
};

/* A GL consumer converts to RGB by it. */
static CUeglColorFormat
choose_color (const GstVideoInfo *info)
{
  const ColorFormat *best = NULL;
  gint best_score = -1;

  for (guint i = 0; i < G_N_ELEMENTS (color_formats); i++) {
    const ColorFormat *entry = &color_formats[i];
    gint score = 2 * (entry->range == info->colorimetry.range) +
        (entry->matrix == info->colorimetry.matrix);

    if (entry->format == GST_VIDEO_INFO_FORMAT (info) && score > best_score) {
      best = entry;
      best_score = score;
    }
  }
  g_assert (best);
  return best->color;
}

static CUarray_format
get_sample_format (GstVideoFormat format)
{
  return format == GST_VIDEO_FORMAT_GRAY16_LE ? CU_AD_FORMAT_UNSIGNED_INT16 :
                                                CU_AD_FORMAT_UNSIGNED_INT8;
}

/* The driver rounds NV12's chroma rows down, and would leave the last out. The
 * extra luma row is the start of the chroma plane. */
guint
gst_egl_stream_cuda_frame_get_height (const GstVideoInfo *info)
{
  return GST_VIDEO_INFO_FORMAT (info) == GST_VIDEO_FORMAT_NV12 ?
      GST_ROUND_UP_2 (info->height) :
      info->height;
}

CUeglFrame
gst_egl_stream_cuda_frame_describe (
    const GstVideoInfo *info, const GstSurfaceAddress *planes)
{
  CUeglFrame frame = {
    .width = info->width,
    .height = gst_egl_stream_cuda_frame_get_height (info),
    .depth = 1,
    .pitch = planes[0].pitch,
    .planeCount = GST_VIDEO_INFO_N_PLANES (info),
    .numChannels = GST_VIDEO_INFO_IS_RGB (info) ? 4 : 1,
    .frameType = CU_EGL_FRAME_TYPE_PITCH,
    .eglColorFormat = choose_color (info),
    .cuFormat = get_sample_format (GST_VIDEO_INFO_FORMAT (info)),
  };

  for (guint i = 0; i < frame.planeCount; i++)
    frame.frame.pPitch[i] = (guint8 *) planes[i].base + planes[i].offset;
  return frame;
}

gboolean
gst_egl_stream_cuda_frame_get_info (
    const CUeglFrame *frame, GstVideoInfo *info, GError **error)
{
  if (frame->width < 1 || frame->width > GST_SURFACE_MAX_SIZE ||
      frame->height < 1 || frame->height > GST_SURFACE_MAX_SIZE)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The producer's frame is %ux%u, but the limit is %d pixels a side",
        frame->width, frame->height, GST_SURFACE_MAX_SIZE);

  for (guint i = 0; i < G_N_ELEMENTS (color_formats); i++) {
    const ColorFormat *entry = &color_formats[i];

    if (entry->color != frame->eglColorFormat ||
        get_sample_format (entry->format) != frame->cuFormat ||
        gst_video_format_get_info (entry->format)->n_planes !=
            frame->planeCount)
      continue;

    gst_video_info_set_format (
        info, entry->format, frame->width, frame->height);
    if (GST_VIDEO_INFO_IS_YUV (info)) {
      gst_video_colorimetry_from_string (&info->colorimetry,
          entry->matrix == GST_VIDEO_COLOR_MATRIX_BT601     ? "bt601" :
              entry->matrix == GST_VIDEO_COLOR_MATRIX_BT709 ? "bt709" :
                                                              "bt2020");
      info->colorimetry.range = entry->range;
    }
    return TRUE;
  }

  return GST_SURFACE_FAIL (error, STREAM, FORMAT,
      "The producer's frame has colour format 0x%x, array format 0x%x and %u "
      "planes; present 8-bit YUV420_SEMIPLANAR, YUV444_SEMIPLANAR, Y, ABGR or "
      "ARGB, or 16-bit L",
      frame->eglColorFormat, frame->cuFormat, frame->planeCount);
}

gboolean
gst_egl_stream_cuda_frame_needs_copy (const CUeglFrame *frame)
{
  return frame->frameType != CU_EGL_FRAME_TYPE_PITCH ||
      frame->eglColorFormat == CU_EGL_COLOR_FORMAT_ARGB;
}

gboolean
gst_egl_stream_cuda_frame_check (
    const CUeglFrame *frame, const GstVideoInfo *info, GError **error)
{
  GstSurfaceLayout layout;

  /* Copying from an array checks its bounds. */
  if (frame->frameType != CU_EGL_FRAME_TYPE_PITCH)
    return TRUE;

  gst_surface_layout_init (&layout, info);
  for (guint i = 0; i < layout.n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout.planes[i];
    CUdeviceptr start = (guintptr) frame->frame.pPitch[i], base;
    size_t size;

    plane->pitch = frame->pitch;
    if (plane->pitch < plane->row_bytes || plane->pitch > G_MAXINT)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "The producer's frame has a pitch of %u, but plane %u has rows of "
          "%zu bytes; an EGLStream has one pitch for all planes",
          frame->pitch, i, plane->row_bytes);
    if (cu.MemGetAddressRange (&base, &size, start) != CUDA_SUCCESS ||
        start + gst_surface_plane_layout_extent (plane) > base + size)
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "Plane %u of the producer's %ux%u frame is not all there; 4:2:0 "
          "frames need an even height",
          i, frame->width, frame->height);
  }
  return TRUE;
}

/* What was written through a map has to reach the producer's memory. */
static void
write_back (gpointer surface, GstMiniObject *memory)
{
  for (guint i = 0; i < gst_surface_get_layout (surface)->n_planes; i++)
    gst_surface_prefetch (surface, i, NULL);
}

GstBuffer *
gst_egl_stream_cuda_frame_wrap (const CUeglFrame *frame,
    const GstVideoInfo *info, GstSurfaceDevice *device, gboolean writable,
    GDestroyNotify done, gpointer data)
{
  GstSurfaceAddress planes[GST_VIDEO_MAX_PLANES];
  g_autoptr (GstSurface) surface = NULL;
  GstSurfaceLayout layout;
  GstMiniObject *memory;
  GstBuffer *buffer;

  gst_surface_layout_init (&layout, info);
  for (guint i = 0; i < layout.n_planes; i++)
    planes[i] = (GstSurfaceAddress){ frame->frame.pPitch[i], 0, frame->pitch };

  surface = gst_surface_new (&(GstSurfaceParams){
      .device = device,
      .layout = &layout,
      .device_planes = planes,
      .release = done,
      .release_data = data,
  });
  buffer = gst_surface_buffer_new (surface, NULL);
  memory = GST_MINI_OBJECT (gst_buffer_peek_memory (buffer, 0));
  if (writable)
    gst_mini_object_weak_ref (memory, write_back, surface);
  else
    GST_MINI_OBJECT_FLAG_SET (memory, GST_MEMORY_FLAG_READONLY);
  return buffer;
}

static gboolean
copy_plane (const CUeglFrame *frame, const GstSurfacePlane *plane,
    const GstSurfaceAddress *to, CUstream stream, GError **error)
{
  CUDA_MEMCPY2D copy = {
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = gst_surface_cuda_pointer (to),
    .dstPitch = to->pitch,
    .WidthInBytes = plane->row_bytes,
    .Height = plane->rows,
  };

  if (frame->frameType == CU_EGL_FRAME_TYPE_PITCH) {
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = (guintptr) frame->frame.pPitch[plane->index];
    copy.srcPitch = frame->pitch;
  } else {
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = frame->frame.pArray[plane->index];
  }
  return gst_surface_cuda_check (
      cu.Memcpy2DAsync (&copy, stream), "copy the producer's frame", error);
}

gboolean
gst_egl_stream_cuda_frame_copy (const CUeglFrame *frame, gboolean bottom_up,
    GstSurface *surface, CUstream stream, GError **error)
{
  const GstSurfaceLayout *layout = gst_surface_get_layout (surface);
  GstSurfaceDevice *device = gst_surface_get_device (surface);
  GstSurfaceAddress addresses[GST_VIDEO_MAX_PLANES];
  GstSurfacePlane planes[GST_VIDEO_MAX_PLANES];
  GstSurfaceUse uses[GST_VIDEO_MAX_PLANES];
  const RgbaReorderParams reorder = { frame->eglColorFormat ==
        CU_EGL_COLOR_FORMAT_ARGB,
    bottom_up && layout->format == GST_VIDEO_FORMAT_RGBA };
  gboolean ok = TRUE;

  for (guint i = 0; i < layout->n_planes; i++) {
    planes[i] = gst_surface_get_plane (surface, i);
    uses[i] = (GstSurfaceUse){ &planes[i], GST_SURFACE_ACCESS_WRITE };
  }
  if (!gst_surface_cuda_stream_begin (
          device, stream, uses, layout->n_planes, addresses, error))
    return FALSE;
  for (guint i = 0; i < layout->n_planes && ok; i++)
    ok = copy_plane (frame, &planes[i], &addresses[i], stream, error);
  if (!gst_surface_cuda_stream_end (
          device, stream, uses, layout->n_planes, NULL, ok ? error : NULL) ||
      !ok)
    return FALSE;

  return !(reorder.swaps_red_and_blue || reorder.flips) ||
      gst_surface_launch (device,
          &(GstSurfaceLaunch){ &surface_op_rgba_reorder, { &planes[0] },
              &reorder, layout->width, layout->height },
          error);
}
