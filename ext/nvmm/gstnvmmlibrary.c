/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstnvmmlibrary.h"

#include <gmodule.h>
#include <gst/surface/device/gstsurfacedebug.h>
#include <gst/surface/device/gstsurfaceerror.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* DeepStream's limit, which tells a batch from other bytes. */
#define MAX_IMAGES 1024

GstNvmmLibrary gst_nvmm;

enum
{
  BT601,
  BT601_FULL,
  BT709,
  BT709_FULL,
  BT2020,
  N_VARIANTS
};

#define YUV(name)                                                 \
  {                                                               \
    GST_NVMM_##name, GST_NVMM_##name##_ER, GST_NVMM_##name##_709, \
        GST_NVMM_##name##_709_ER, GST_NVMM_##name##_2020          \
  }

static const struct
{
  GstVideoFormat format;
  guint colors[N_VARIANTS];
} formats[] = {
  { GST_VIDEO_FORMAT_NV24, YUV (NV24) },
  { GST_VIDEO_FORMAT_Y444, YUV (YUV444) },
  { GST_VIDEO_FORMAT_NV12, YUV (NV12) },
  { GST_VIDEO_FORMAT_I420, YUV (YUV420) },
  { GST_VIDEO_FORMAT_P010_10LE, YUV (NV12_10LE) },
  { GST_VIDEO_FORMAT_RGBA, { GST_NVMM_RGBA } },
  { GST_VIDEO_FORMAT_GRAY8, { GST_NVMM_GRAY8, GST_NVMM_GRAY8_ER } },
  { GST_VIDEO_FORMAT_GRAY16_LE, { GST_NVMM_GRAY16_LE } },
};

static gboolean
load_library (void)
{
  GModule *module = g_module_open (
      GST_NVMM_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

#define LOAD(name) \
  g_module_symbol (module, "NvBufSurface" #name, (gpointer *) &gst_nvmm.name)
  if (!module || !LOAD (Create) || !LOAD (Destroy) || !LOAD (Map) ||
      !LOAD (UnMap) || !LOAD (SyncForCpu) || !LOAD (SyncForDevice) ||
      !LOAD (MapEglImage) || !LOAD (UnMapEglImage)) {
    GST_INFO ("no NVMM: %s", g_module_error ());
    return FALSE;
  }
  gst_nvmm.later = LOAD (GetDeviceInfo) && LOAD (MapCudaBuffer) &&
      LOAD (UnMapCudaBuffer);
#undef LOAD
  return TRUE;
}

gboolean
gst_nvmm_load (void)
{
  static gboolean loaded;
  static gsize once;

  if (g_once_init_enter (&once)) {
    loaded = load_library ();
    g_once_init_leave (&once, 1);
  }
  return loaded;
}

GstNvmmDeviceInfo
gst_nvmm_get_device_info (void)
{
  GstNvmmDeviceInfo info = { 0 };

  if (gst_nvmm.later && gst_nvmm.GetDeviceInfo (&info) == 0)
    return info;
  return (GstNvmmDeviceInfo){ 0 };
}

/* The colour formats of @info's format, or 0 where this library has none. */
static guint
get_color (const GstVideoInfo *info, guint variant)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (formats[i].format == GST_VIDEO_INFO_FORMAT (info) &&
        (gst_nvmm.later || formats[i].colors[variant] < GST_NVMM_GRAY8_ER))
      return formats[i].colors[variant];
  }
  return 0;
}

/* Without an exact match, the range matters more than the matrix. */
static guint
choose_color (const GstVideoInfo *info)
{
  GstVideoColorMatrix matrix = info->colorimetry.matrix;
  guint full = info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  guint color = 0;

  if (matrix == GST_VIDEO_COLOR_MATRIX_BT2020 && !full)
    color = get_color (info, BT2020);
  if (!color && matrix != GST_VIDEO_COLOR_MATRIX_BT601)
    color = get_color (info, BT709 + full);
  if (!color)
    color = get_color (info, BT601 + full);
  return color ? color : get_color (info, BT601);
}

GstNvmmBatch *
gst_nvmm_create (const GstVideoInfo *info, guint gpu, GError **error)
{
  GstNvmmDeviceInfo device = gst_nvmm_get_device_info ();
  /* The library may round the size of chroma down. */
  GstNvmmRequest request = {
    .gpu = gpu,
    .width = GST_ROUND_UP_N (info->width, 1 << info->finfo->w_sub[1]),
    .height = GST_ROUND_UP_N (
        GST_VIDEO_INFO_FIELD_HEIGHT (info), 1 << info->finfo->h_sub[1]),
    .color = choose_color (info),
    .layout = GST_NVMM_LAYOUT_PITCH,
    /* Thor's default is CUDA memory, which its converter does not read. */
    .memory_type = device.has_vic ? GST_NVMM_MEM_SURFACE_ARRAY :
                                    GST_NVMM_MEM_DEFAULT,
  };
  GstNvmmBatch *batch = NULL;

  if (!request.color) {
    g_set_error (error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
        "NVMM has no %s before JetPack 7; keep these frames in plain "
        "video/x-raw, or convert them with gray16convert",
        GST_VIDEO_INFO_NAME (info));
    return NULL;
  }
  if (gst_nvmm.Create (&batch, 1, &request) != 0 || !batch) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "NvBufSurfaceCreate gave no %ux%u %s surface (colour format %u); free "
        "some memory, shorten the queues, or try NV12",
        request.width, request.height, GST_VIDEO_INFO_NAME (info),
        request.color);
    return NULL;
  }

  /* It starts at 0, which nvstreammux refuses. */
  batch->n_filled = 1;
  return batch;
}

gboolean
gst_nvmm_check_batch (gconstpointer data, gsize size, GError **error)
{
  const GstNvmmBatch *batch = data;

  if (size != GST_NVMM_BATCH_SIZE (gst_nvmm.later))
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The caps say memory:NVMM, but the buffer has %zu bytes, where this "
        "machine's NvBufSurface has %u; take the feature off the caps if these "
        "are pixels, or else build their producer for this JetPack",
        size, GST_NVMM_BATCH_SIZE (gst_nvmm.later));

  if ((guintptr) data % sizeof (gpointer) != 0 || batch->n_images == 0 ||
      batch->n_images > MAX_IMAGES || batch->n_filled > batch->n_images ||
      batch->memory_type > GST_NVMM_MEM_CUDA_ARRAY || !batch->images ||
      (guintptr) batch->images % sizeof (gpointer) != 0)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The caps say memory:NVMM, but the buffer holds no NvBufSurface; take "
        "the feature off the caps if these are pixels");

  if (batch->n_filled > 1)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The NVMM buffer is a batch of %u frames; put nvstreamdemux before "
        "this element",
        batch->n_filled);
  return TRUE;
}

gboolean
gst_nvmm_measure (const GstNvmmBatch *batch, const GstVideoInfo *info,
    GstSurfaceLayout *layout, GError **error)
{
  const GstNvmmImage *image = batch->images;
  gboolean fits = FALSE;

  if (!gst_surface_layout_check (info, error))
    return FALSE;

  for (guint variant = 0; variant < N_VARIANTS; variant++)
    fits |= image->color && image->color == get_color (info, variant);

  gst_surface_layout_init (layout, info);
  layout->size = 0;
  fits &= image->n_planes == layout->n_planes;
  for (guint i = 0; fits && i < layout->n_planes; i++) {
    GstSurfacePlaneLayout *plane = &layout->planes[i];

    plane->offset = layout->size;
    plane->pitch = image->layout == GST_NVMM_LAYOUT_PITCH ?
        image->pitches[i] :
        GST_ROUND_UP_128 (plane->row_bytes);
    layout->size += plane->pitch * plane->rows;

    fits = image->heights[i] >= plane->rows &&
        (gsize) image->widths[i] * image->pixel_bytes[i] >= plane->row_bytes &&
        plane->pitch >= plane->row_bytes && plane->pitch <= G_MAXINT &&
        (image->layout != GST_NVMM_LAYOUT_PITCH ||
            image->offsets[i] + gst_surface_plane_layout_extent (plane) <=
                image->size);
  }

  return fits ||
      GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "The NvBufSurface (%ux%u, colour format %u, %u planes, pitch %u, %u "
          "bytes) does not hold the %dx%d %s frame of the caps; correct the "
          "caps, or put nvvidconv before this element",
          image->width, image->height, image->color, image->n_planes,
          image->pitches[0], image->size, info->width, info->height,
          GST_VIDEO_INFO_NAME (info));
}

guint
gst_nvmm_get_memory_type (const GstNvmmBatch *batch)
{
  if (batch->memory_type != GST_NVMM_MEM_DEFAULT)
    return batch->memory_type;
  return (gint) batch->images->descriptor > 0 ? GST_NVMM_MEM_SURFACE_ARRAY :
                                                GST_NVMM_MEM_CUDA_DEVICE;
}
