/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstgray16mapper.h"

#include <math.h>

#define READ GST_SURFACE_ACCESS_READ
#define WRITE GST_SURFACE_ACCESS_WRITE
#define UPDATE GST_SURFACE_ACCESS_READWRITE

/* Luma of this many pixels would push itself out of most caches. Storing past
 * them saves reading each line first: a fifth of the time at 4K on a Xeon. */
#define BYPASS_CACHE_PIXELS 6000000

struct _GstGray16Mapper
{
  GstSurfaceDevice *device;
  GstVideoInfo in, out;

  /* Each histogram kernel zeroes the other for the next frame. */
  GstSurfacePlane histograms[2];
  guint turn;
  GstSurfacePlane window, equalizer, table, palette;
  gint palette_colormap;

  /* What the smoothed state is about. */
  guint32 epoch;
  GstGray16Mode mode;
  Gray16Input input;
};

static GstSurfacePlane
new_scratch (GstSurfaceDevice *device, gsize size)
{
  return gst_surface_get_plane (gst_surface_new_linear (device, size), 0);
}

GstGray16Mapper *
gst_gray16_mapper_new (
    GstSurfaceDevice *device, const GstVideoInfo *in, const GstVideoInfo *out)
{
  GstGray16Mapper *self = g_new0 (GstGray16Mapper, 1);

  self->device = device;
  self->in = *in;
  self->out = *out;
  for (guint i = 0; i < 2; i++)
    self->histograms[i] = new_scratch (
        device, GRAY16_HISTOGRAM_BINS * sizeof (guint32));
  self->window = new_scratch (device, sizeof (Gray16Window));
  self->equalizer = new_scratch (device, sizeof (Gray16Equalizer));
  self->table = new_scratch (device, GRAY16_N_SAMPLES * sizeof (guint16));
  self->palette = new_scratch (device, gst_gray16_palette_get_size (out));
  self->palette_colormap = -1;
  self->epoch = 1;
  return self;
}

void
gst_gray16_mapper_free (GstGray16Mapper *self)
{
  GstSurfacePlane *all[] = { &self->histograms[0], &self->histograms[1],
    &self->window, &self->equalizer, &self->table, &self->palette };

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    gst_surface_unref (all[i]->surface);
  g_free (self);
}

void
gst_gray16_mapper_restart (GstGray16Mapper *self)
{
  self->epoch = self->epoch % G_MAXUINT32 + 1;
}

void
gst_gray16_get_fixed_window (
    const GstGray16Settings *settings, gint *low, gint *high)
{
  if (settings->mode == GST_GRAY16_MODE_WINDOW) {
    *low = settings->window_min;
    *high = settings->window_max;
  } else {
    *low = settings->is_signed ? -(1 << (settings->bit_depth - 1)) : 0;
    *high = *low + (1 << settings->bit_depth) - 1;
  }
}

static Gray16Ramp
make_fixed_ramp (
    const GstGray16Settings *settings, Gray16Input input, Gray16Span span)
{
  gint low, high;

  gst_gray16_get_fixed_window (settings, &low, &high);
  if (settings->mode == GST_GRAY16_MODE_SHIFT &&
      ABS (span.last - span.first) == 255)
    return gray16_ramp_for_shift (span, low + input.flip, settings->bit_depth);
  return gray16_ramp_for_window (
      span, low + (gint) input.flip, high + (gint) input.flip);
}

/* Updates the window or the table from the frame's histogram. */
static gboolean
adapt (GstGray16Mapper *self, const GstGray16Settings *settings,
    Gray16Span span, const GstSurfacePlane *src, GError **error)
{
  GstVideoRectangle region = gst_gray16_settings_get_region (
      settings, &self->in);
  Gray16Grid grid = gray16_grid_for_region (
      self->input, region.x, region.y, region.w, region.h);
  const GstSurfacePlane *histogram = &self->histograms[self->turn];
  const Gray16AdaptParams params = {
    .span = span,
    .low_percentile = lround (settings->low_percentile / 100 * GRAY16_WHOLE),
    .high_percentile = lround (settings->high_percentile / 100 * GRAY16_WHOLE),
    .plateau = lround (settings->plateau * GRAY16_WHOLE),
    .min_span = MAX (settings->min_span, 1),
    .past = lround (settings->smoothing * (1 << GRAY16_FRACTION)),
    .epoch = self->epoch,
  };
  const GstSurfaceLaunch count = {
    .kernel = &gray16_histogram_kernel,
    .uses = { { src, READ }, { histogram, UPDATE },
        { &self->histograms[!self->turn], WRITE } },
    .n_uses = 3,
    .params = &grid,
    .params_size = sizeof grid,
    .grid = GRAY16_SAMPLING_GRID (grid),
  };
  GstSurfaceLaunch launch = {
    .kernel = &gray16_window_kernel,
    .uses = { { histogram, READ }, { &self->window, UPDATE },
        { &self->table, UPDATE } },
    .n_uses = 2,
    .params = &params,
    .params_size = sizeof params,
    .grid = { GRAY16_BLOCK, 1 },
  };

  if (!gst_surface_launch (self->device, &count, error))
    return FALSE;
  self->turn = !self->turn;

  if (settings->mode == GST_GRAY16_MODE_EQUALIZE) {
    launch.kernel = &gray16_weigh_kernel;
    launch.uses[1].plane = &self->equalizer;
    launch.n_uses = 3;
    launch.grid[0] = GRAY16_N_SAMPLES;
    if (!gst_surface_launch (self->device, &launch, error))
      return FALSE;
    launch.kernel = &gray16_equalize_kernel;
  }
  return gst_surface_launch (self->device, &launch, error);
}

static gboolean
update_palette (
    GstGray16Mapper *self, GstGray16Colormap colormap, GError **error)
{
  guint8 *data;

  if (self->palette_colormap == (gint) colormap)
    return TRUE;

  data = gst_surface_plane_access_host (&self->palette, WRITE, error);
  if (!data)
    return FALSE;

  gst_gray16_palette_write (data, colormap, &self->out);
  self->palette_colormap = colormap;
  return TRUE;
}

static Gray16Output
color_output (GstVideoFormat format)
{
  switch (format) {
    case GST_VIDEO_FORMAT_NV24:
      return GRAY16_TO_NV24;
    case GST_VIDEO_FORMAT_Y444:
      return GRAY16_TO_Y444;
    case GST_VIDEO_FORMAT_NV12:
      return GRAY16_TO_NV12;
    case GST_VIDEO_FORMAT_I420:
      return GRAY16_TO_I420;
    case GST_VIDEO_FORMAT_P010_10LE:
      return GRAY16_TO_P010;
    case GST_VIDEO_FORMAT_Y444_16LE:
      return GRAY16_TO_Y444_16;
    default:
      return GRAY16_TO_RGBA;
  }
}

enum
{
  SRC,
  DST0,
  DST1,
  DST2,
  STATE,
  PALETTE,
  N_USES
};

/* Only luma is computed. Chroma is constant, which costs nothing after a
 * surface's first frame. */
static gboolean
plan_gray (GstGray16Mapper *self, const GstSurfaceFrame *out,
    GstSurfaceLaunch *launch, Gray16ConvertParams *params, Gray16Span *span,
    GError **error)
{
  gint offset[GST_VIDEO_MAX_COMPONENTS], scale[GST_VIDEO_MAX_COMPONENTS];
  gboolean deep = GST_VIDEO_INFO_COMP_DEPTH (&self->out, 0) > 8;

  gst_video_color_range_offsets (
      self->out.colorimetry.range, self->out.finfo, offset, scale);
  *span = (Gray16Span){ offset[0], offset[0] + scale[0] };
  params->invalid_level = offset[0];
  launch->kernel =
      &gray16_convert_kernels[deep ? GRAY16_TO_LUMA16 : GRAY16_TO_LUMA8];

  for (guint i = 1; i < out->layout.n_planes; i++) {
    if (!gst_surface_plane_fill (
            &out->planes[i], deep ? 0x8000 : 0x8080, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
plan_color (GstGray16Mapper *self, const GstGray16Settings *settings,
    const GstSurfaceFrame *out, GstSurfaceLaunch *launch,
    Gray16ConvertParams *params, Gray16Span *span, GError **error)
{
  params->invalid_level = gst_gray16_palette_count_colors (&self->out);
  *span = (Gray16Span){ 0, (gint) params->invalid_level - 1 };
  launch->kernel = &gray16_convert_kernels[color_output (out->layout.format)];
  for (guint i = 1; i < out->layout.n_planes; i++)
    launch->uses[DST0 + i] = (GstSurfaceUse){ &out->planes[i], WRITE };

  if (settings->mode == GST_GRAY16_MODE_PACK)
    return TRUE;

  launch->uses[PALETTE] = (GstSurfaceUse){ &self->palette, READ };
  return update_palette (self, settings->colormap, error);
}

gboolean
gst_gray16_mapper_convert (GstGray16Mapper *self,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  Gray16ConvertParams params = {
    .input = gst_gray16_settings_get_input (settings, &self->in),
    .shift = self->out.finfo->shift[0],
    .width = self->in.width,
    .height = self->in.height,
    .bypass_cache = self->in.width * self->in.height >= BYPASS_CACHE_PIXELS,
  };
  GstSurfaceLaunch launch = {
    .uses = { [SRC] = { &in->planes[0], READ },
        [DST0] = { &out->planes[0], WRITE } },
    .n_uses = N_USES,
    .params = &params,
    .params_size = sizeof params,
    .grid = GRAY16_GRID (params.width, params.height),
    .n_threads = settings->n_threads,
  };
  gboolean gray = !gst_gray16_settings_has_color (settings) &&
      !GST_VIDEO_INFO_IS_RGB (&self->out);
  Gray16Span span;

  if (settings->mode != self->mode || params.input.swap != self->input.swap ||
      params.input.flip != self->input.flip)
    gst_gray16_mapper_restart (self);
  self->mode = settings->mode;
  self->input = params.input;

  if (!(gray ?
              plan_gray (self, out, &launch, &params, &span, error) :
              plan_color (self, settings, out, &launch, &params, &span, error)))
    return FALSE;
  if (settings->invert)
    span = (Gray16Span){ span.last, span.first };

  if (settings->mode == GST_GRAY16_MODE_PACK) {
    params.source = GRAY16_FROM_BYTES;
  } else if (settings->mode == GST_GRAY16_MODE_SHIFT ||
      settings->mode == GST_GRAY16_MODE_WINDOW) {
    params.source = GRAY16_FROM_PARAMS;
    params.ramp = make_fixed_ramp (settings, params.input, span);
  } else {
    gboolean equalize = settings->mode == GST_GRAY16_MODE_EQUALIZE;

    params.source = equalize ? GRAY16_FROM_TABLE : GRAY16_FROM_WINDOW;
    launch.uses[STATE] =
        (GstSurfaceUse){ equalize ? &self->table : &self->window, READ };
    if (!adapt (self, settings, span, &in->planes[0], error))
      return FALSE;
  }
  return gst_surface_launch (self->device, &launch, error);
}

gboolean
gst_gray16_mapper_measure (GstGray16Mapper *self,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    GstSurface *result, GError **error)
{
  GstVideoRectangle region = settings->mode == GST_GRAY16_MODE_PACK ?
      (GstVideoRectangle){ 0, 0, self->in.width, self->in.height } :
      gst_gray16_settings_get_region (settings, &self->in);
  const GstSurfacePlane extent = gst_surface_get_plane (result, 0);
  const Gray16ExtentParams params = {
    .grid = { self->input, region.x, region.y, region.w, region.h, 1, 1 },
    .has_window = settings->mode == GST_GRAY16_MODE_AUTO,
  };
  const GstSurfaceLaunch launch = {
    .kernel = &gray16_extent_kernel,
    .uses = { { &in->planes[0], READ }, { &extent, UPDATE },
        { params.has_window ? &self->window : NULL, READ } },
    .n_uses = 3,
    .params = &params,
    .params_size = sizeof params,
    .grid = GRAY16_SAMPLING_GRID (params.grid),
  };

  return gst_surface_plane_fill (&extent, 0, error) &&
      gst_surface_launch (self->device, &launch, error) &&
      gst_surface_publish (result, error);
}
