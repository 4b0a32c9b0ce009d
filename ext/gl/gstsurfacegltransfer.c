/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gstsurfacegltransfer.h"
#include "gstsurfaceglcuda.h"

#include <gst/surface/device/gstsurfaceerror.h>
#include <kernels/ops/texture-resample.h>
#include <math.h>

static int
to_fixed (gdouble coefficient)
{
  return (int) lround (coefficient * (1 << YUV_COEFFICIENT_BITS));
}

static gboolean
init_conversion (YuvToRgbaParams *params, const GstVideoInfo *in,
    const GstVideoInfo *out, GError **error)
{
  gboolean full = in->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  gdouble kr, kb, kg, chroma_gain = full ? 2 : 2 * 255.0 / 224;

  if (!gst_video_color_matrix_get_Kr_Kb (in->colorimetry.matrix, &kr, &kb))
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The colorimetry of the %s input has no YUV matrix, so it cannot be "
        "converted to RGBA. State one in the caps, such as colorimetry=bt709",
        GST_VIDEO_INFO_NAME (in));

  if (out->colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The bridge makes RGBA only in full range. Leave colorimetry out of "
        "the caps, or add videoconvert");

  kg = 1 - kr - kb;
  *params = (YuvToRgbaParams){
    .is_subsampled = in->finfo->w_sub[1] > 0,
    .black = full ? 0 : 16,
    .y_gain = to_fixed (full ? 1 : 255.0 / 219),
    .r_from_v = to_fixed (chroma_gain * (1 - kr)),
    .g_from_u = to_fixed (-chroma_gain * (1 - kb) * kb / kg),
    .g_from_v = to_fixed (-chroma_gain * (1 - kr) * kr / kg),
    .b_from_u = to_fixed (chroma_gain * (1 - kb)),
  };
  return TRUE;
}

gboolean
gst_surface_gl_transfer_configure (GstSurfaceGLTransfer *self,
    const GstVideoInfo *in, const GstVideoInfo *out, gboolean to_gl,
    GError **error)
{
  if (!self->cpu)
    self->cpu = gst_surface_device_open (GST_SURFACE_BACKEND_CPU, -1, error);

  g_clear_pointer (&self->between, gst_surface_unref);
  gst_video_info_set_format (&self->between_info,
      GST_VIDEO_INFO_FORMAT (to_gl ? out : in), out->width,
      GST_VIDEO_INFO_FIELD_HEIGHT (out));
  self->converts = GST_VIDEO_INFO_FORMAT (in) != GST_VIDEO_INFO_FORMAT (out);
  return self->cpu &&
      (!self->converts || init_conversion (&self->conversion, in, out, error));
}

void
gst_surface_gl_transfer_clear (GstSurfaceGLTransfer *self)
{
  gst_surface_gl_pixel_buffer_clear (&self->pixel_buffer);
  g_clear_pointer (&self->between, gst_surface_unref);
  gst_clear_object (&self->cpu);
  self->zero_copy = FALSE;
}

static void
get_between (GstSurfaceGLTransfer *self, GstSurfaceDevice *device,
    GstSurfacePlane *planes)
{
  if (self->between && gst_surface_get_device (self->between) != device)
    g_clear_pointer (&self->between, gst_surface_unref);

  if (!self->between) {
    GstSurfaceLayout layout;

    gst_surface_layout_init_with_rules (&layout, &self->between_info,
        &(GstSurfaceLayoutRules){ .pitch_align = device->pitch_align });
    self->between = gst_surface_new (
        &(GstSurfaceParams){ .device = device, .layout = &layout });
  }

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (&self->between_info); i++)
    planes[i] = gst_surface_get_plane (self->between, i);
}

static gboolean
convert (GstSurfaceGLTransfer *self, GstSurfaceDevice *device,
    const GstSurfacePlane *rgba, const GstSurfacePlane *yuv, GError **error)
{
  self->conversion.is_interlaced = self->interlaced;
  return gst_surface_launch (device,
      &(GstSurfaceLaunch){ &surface_op_yuv_to_rgba, { rgba, &yuv[0], &yuv[1] },
          &self->conversion, rgba->row_bytes / 4, rgba->rows },
      error);
}

/* Resizes plane @index of @frame to @out, from a texture @object on CUDA, or on
 * the CPU from its copy in the pixel buffer. */
static gboolean
resample (GstSurfaceGLTransfer *self, GstSurfaceDevice *device,
    const GstSurfacePlane *out, const GstSurfaceGLFrame *frame, guint index,
    guint64 object, GError **error)
{
  const GstSurfaceGLPixelBuffer *copy = self->zero_copy ? NULL :
                                                          &self->pixel_buffer;
  const GstSurfaceGLTexture *texture = &frame->textures[index];
  const TextureResampleParams params = {
    .texture = object,
    .in_width = (int) texture->width,
    .in_height = (int) texture->height,
    .n_fields = self->interlaced && texture->height > 1 ? 2 : 1,
    .in_step = copy ? (int) copy->steps[index] : 0,
    .texel_bytes = (int) texture->texel_bytes,
    .is_gray16 = frame->format == GST_VIDEO_FORMAT_GRAY16_LE,
  };

  return gst_surface_launch (device,
      &(GstSurfaceLaunch){ &surface_op_texture_resample,
          { out, copy ? &copy->planes[index] : NULL }, &params,
          object ? TEXTURE_OBJECT_WIDTH (out->row_bytes) :
                   out->row_bytes / texture->texel_bytes,
          out->rows, .is_direct = TRUE },
      error);
}

static gboolean
write_through_host (GstSurfaceGLTransfer *self, const GstSurfaceFrame *in,
    const GstSurfaceGLFrame *out, GError **error)
{
  GstSurfaceGLPixelBuffer *buffer = &self->pixel_buffer;
  gboolean ok = TRUE;

  if (!gst_surface_gl_pixel_buffer_map_empty (buffer, out, error))
    return FALSE;

  if (self->converts) {
    ok = convert (self, self->cpu, buffer->planes, in->planes, error);
  } else {
    for (guint i = 0; i < out->n_planes && ok; i++)
      ok = gst_surface_plane_copy (&buffer->planes[i], &in->planes[i], error);
  }

  if (ok && gst_surface_gl_pixel_buffer_upload (buffer, out, error))
    return TRUE;
  gst_surface_gl_pixel_buffer_clear (buffer);
  return FALSE;
}

static gboolean
read_through_host (GstSurfaceGLTransfer *self, const GstSurfaceGLFrame *in,
    const GstSurfacePlane *planes, GError **error)
{
  GstSurfaceGLPixelBuffer *buffer = &self->pixel_buffer;
  gboolean ok = TRUE;

  if (!gst_surface_gl_pixel_buffer_download (buffer, in, error))
    return FALSE;

  for (guint i = 0; i < in->n_planes && ok; i++) {
    const GstSurfacePlane *copy = &buffer->planes[i];

    if (buffer->steps[i] == in->textures[i].texel_bytes &&
        copy->row_bytes == planes[i].row_bytes && copy->rows == planes[i].rows)
      ok = gst_surface_plane_copy (&planes[i], copy, error);
    else
      ok = resample (self, self->cpu, &planes[i], in, i, 0, error);
  }
  return gst_surface_gl_pixel_buffer_unmap (buffer, ok ? error : NULL) && ok;
}

#ifdef HAVE_CUDA
static gboolean
write_with_cuda (GstSurfaceGLTransfer *self, GstSurfaceDevice *device,
    const GstSurfaceFrame *in, const GstSurfaceGLFrame *out, GError **error)
{
  GstSurfacePlane rgba[GST_VIDEO_MAX_PLANES] = { 0 };
  GstSurfaceGLCudaJob job = { device, self->converts ? rgba : in->planes };

  if (self->converts)
    get_between (self, device, rgba);
  return (!self->converts || convert (self, device, rgba, in->planes, error)) &&
      gst_surface_gl_cuda_run (out, &job, error);
}

typedef struct
{
  GstSurfaceGLTransfer *self;
  GstSurfaceDevice *device;
  const GstSurfaceGLFrame *in;
  const GstSurfacePlane *planes;
} CudaRead;

static gboolean
read_with_cuda (guint plane, guint64 object, gpointer data, GError **error)
{
  const CudaRead *read = data;

  return resample (read->self, read->device, &read->planes[plane], read->in,
      plane, object, error);
}
#endif

gboolean
gst_surface_gl_transfer_to_gl (GstSurfaceGLTransfer *self,
    GstSurfaceDevice *device, GstSurfaceInput *input, GstSurfaceFrame *in,
    const GstSurfaceGLFrame *out, GError **error)
{
#ifdef HAVE_CUDA
  self->zero_copy = gst_surface_gl_cuda_share (out, device);
  if (self->zero_copy)
    return gst_surface_input_stage (
               input, in, GST_SURFACE_ALL_PLANES, device, error) &&
        write_with_cuda (self, device, in, out, error);
#endif
  return write_through_host (self, in, out, error);
}

static gboolean
read_textures (GstSurfaceGLTransfer *self, GstSurfaceDevice *device,
    const GstSurfaceGLFrame *in, const GstSurfacePlane *planes, GError **error)
{
#ifdef HAVE_CUDA
  self->zero_copy = gst_surface_gl_cuda_share (in, device);
  if (self->zero_copy)
    return gst_surface_gl_cuda_run (in,
        &(GstSurfaceGLCudaJob){ device, .read = read_with_cuda,
            .read_data = &(CudaRead){ self, device, in, planes } },
        error);
#endif
  return read_through_host (self, in, planes, error);
}

gboolean
gst_surface_gl_transfer_from_gl (GstSurfaceGLTransfer *self,
    GstSurfaceDevice *device, const GstSurfaceGLFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  GstSurfacePlane yuv[GST_VIDEO_MAX_PLANES] = { 0 };

  if (!self->converts)
    return read_textures (self, device, in, out->planes, error);

  get_between (self, device, yuv);
  return read_textures (self, device, in, yuv, error) &&
      convert (
          self, self->zero_copy ? device : self->cpu, out->planes, yuv, error);
}
