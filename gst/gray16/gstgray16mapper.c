/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstgray16mapper.h"
#include "gstgray16clahe.h"
#include "gstgray16detail.h"

#include <kernels/ops/list.h>
#include <math.h>

struct _GstGray16Mapper
{
  GstSurfaceDevice *device;
  GstVideoInfo in;
  GstGray16Painter *painter;
  GstGray16Detail detail;
  GstGray16Clahe clahe;

  /* Each frame's kernel zeroes the other histogram, or census, for the next. */
  GstSurfacePlane histograms[2], selection;
  guint turn, census_turn;
  GstSurfacePlane window, equalizer, table;
  Gray16Mapping mapping; /* of the last frame */

  /* What the smoothed state is about. */
  guint32 epoch;
  GstGray16Mode mode;
  Gray16Input input;
};

static GstSurfacePlane
new_scratch (GstSurfaceDevice *device, gsize size)
{
  return gst_gray16_scratch_new (device, size, 1);
}

GstGray16Mapper *
gst_gray16_mapper_new (GstSurfaceDevice *device, const GstVideoInfo *in,
    const GstVideoInfo *out, const GstGray16Look *look)
{
  GstGray16Mapper *self = g_new0 (GstGray16Mapper, 1);

  self->device = device;
  self->in = *in;
  self->painter = out ? gst_gray16_painter_new (device, out, look) : NULL;
  gst_gray16_detail_init (&self->detail, device, in);
  gst_gray16_clahe_init (&self->clahe, device, in);
  for (guint i = 0; i < 2; i++)
    self->histograms[i] = new_scratch (device, sizeof (Gray16Histogram));
  self->selection = new_scratch (device, sizeof (Gray16Selection));
  self->window = new_scratch (device, sizeof (Gray16Window));
  self->equalizer = new_scratch (device, sizeof (Gray16Equalizer));
  self->table = new_scratch (device, GRAY16_N_SAMPLES * sizeof (guint16));
  self->epoch = 1;
  return self;
}

void
gst_gray16_mapper_free (GstGray16Mapper *self)
{
  GstSurfacePlane *all[] = { &self->histograms[0], &self->histograms[1],
    &self->selection, &self->window, &self->equalizer, &self->table };

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    gst_surface_unref (all[i]->surface);
  gst_gray16_clahe_clear (&self->clahe);
  gst_gray16_detail_clear (&self->detail);
  g_clear_pointer (&self->painter, gst_gray16_painter_free);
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
  gint narrowest = gst_gray16_settings_get_narrowest (settings), lack;

  if (settings->mode == GST_GRAY16_MODE_WINDOW) {
    *low = settings->window_min;
    *high = settings->window_max;
  } else {
    *low = settings->is_signed ? -(1 << (settings->bit_depth - 1)) : 0;
    *high = *low + (1 << settings->bit_depth) - 1;
  }

  lack = narrowest > 0 ? MAX (narrowest - (*high - *low), 0) : 0;
  *low -= lack / 2;
  *high += lack - lack / 2;
}

static Gray16Ramp
make_fixed_ramp (
    const GstGray16Settings *settings, Gray16Input input, Gray16Span span)
{
  gint low, high;

  gst_gray16_get_fixed_window (settings, &low, &high);
  if (settings->mode == GST_GRAY16_MODE_SHIFT &&
      high - low < 1 << settings->bit_depth &&
      ABS (span.last - span.first) == 255)
    return gray16_ramp_for_shift (span, low + input.flip, settings->bit_depth);
  return gray16_ramp_for_window (
      span, low + (gint) input.flip, high + (gint) input.flip);
}

/* The part of @in that statistics come from. */
static GstSurfacePlane
get_region (GstGray16Mapper *self, const GstGray16Settings *settings,
    const GstSurfaceFrame *in)
{
  GstVideoRectangle region = gst_gray16_settings_get_region (
      settings, &self->in);
  GstSurfacePlane plane = in->planes[0];

  if (settings->mode == GST_GRAY16_MODE_PACK)
    return plane;
  return gst_surface_plane_crop (
      &plane, 2 * region.x, region.y, 2 * region.w, region.h);
}

/* Gives @launch the size of the grid. */
static Gray16HistogramParams
lay_grid (GstGray16Mapper *self, const GstSurfacePlane *region,
    GstSurfaceLaunch *launch)
{
  launch->width = region->row_bytes / 2;
  launch->height = region->rows;
  if (launch->width * launch->height <= GRAY16_EXACT_PIXELS)
    return (Gray16HistogramParams){ self->input, 1, region->rows };

  launch->width /= GRAY16_GRID_STEP;
  launch->height = (GRAY16_MIN_GRID_SAMPLES + launch->width - 1) /
      launch->width;
  return (Gray16HistogramParams){ self->input, GRAY16_GRID_STEP, region->rows };
}

static gboolean
count_samples (
    GstGray16Mapper *self, const GstSurfacePlane *region, GError **error)
{
  Gray16HistogramParams params;
  GstSurfaceLaunch launch = { &surface_op_gray16_histogram,
    { region, &self->histograms[!self->turn], &self->histograms[self->turn] },
    &params };

  params = lay_grid (self, region, &launch);
  if (!gst_surface_launch (self->device, &launch, error))
    return FALSE;

  self->turn = !self->turn;
  return TRUE;
}

static gboolean
select_percentiles (GstGray16Mapper *self, const GstSurfacePlane *region,
    const Gray16AdaptParams *adapt, GError **error)
{
  Gray16SelectParams params = { .adapt = *adapt, .turn = self->census_turn };
  GstSurfaceLaunch launch = { &surface_op_gray16_census,
    { region, &self->selection, &self->window }, &params };

  params.grid = lay_grid (self, region, &launch);
  params.width = launch.width, params.height = launch.height;
  if (!gst_surface_launch (self->device, &launch, error))
    return FALSE;

  self->census_turn = !self->census_turn;
  launch.op = &surface_op_gray16_select;
  launch.width = gray16_select_groups (params.width, params.height);
  launch.height = 1;
  return gst_surface_launch (self->device, &launch, error);
}

static gboolean
equalize (GstGray16Mapper *self, const GstSurfacePlane *histogram,
    const Gray16AdaptParams *params, GError **error)
{
  GstSurfaceLaunch launch = { &surface_op_gray16_weigh,
    { histogram, &self->equalizer, &self->window, &self->table }, params,
    GRAY16_WEIGH_GROUPS, 1 };

  if (!gst_surface_launch (self->device, &launch, error))
    return FALSE;

  launch.op = &surface_op_gray16_equalize;
  launch.width = GRAY16_BLOCK;
  return gst_surface_launch (self->device, &launch, error);
}

static Gray16AdaptParams
make_adapt_params (
    const GstGray16Settings *settings, Gray16Span span, guint32 epoch)
{
  return (Gray16AdaptParams){
    .span = span,
    .low_percentile = lround (settings->low_percentile / 100 * GRAY16_WHOLE),
    .high_percentile = lround (settings->high_percentile / 100 * GRAY16_WHOLE),
    .plateau = lround (settings->plateau * GRAY16_WHOLE),
    .min_span = MAX (MAX ((gint) settings->min_span, 1),
        gst_gray16_settings_get_narrowest (settings)),
    .past = lround (settings->smoothing * (1 << GRAY16_FRACTION)),
    .epoch = epoch,
    .finds_cuts = settings->scene_cut && settings->smoothing < 1,
    .max_gain = lround (
        gst_gray16_settings_get_max_gain (settings) * (1 << GRAY16_FRACTION)),
  };
}

/* Updates the window or the table from the frame's histogram. */
static gboolean
adapt (GstGray16Mapper *self, const GstGray16Settings *settings,
    const GstSurfaceFrame *in, GError **error)
{
  const GstSurfacePlane region = get_region (self, settings, in);
  const Gray16AdaptParams params = make_adapt_params (
      settings, self->mapping.span, self->epoch);
  const GstSurfacePlane *histogram = &self->histograms[!self->turn];
  const GstSurfaceLaunch launch = { &surface_op_gray16_window,
    { histogram, &self->window }, &params, 1, 1 };

  if (settings->mode == GST_GRAY16_MODE_EQUALIZE)
    return count_samples (self, &region, error) &&
        equalize (self, histogram, &params, error);
  if (!gst_surface_device_is_host (self->device))
    return select_percentiles (self, &region, &params, error);
  return count_samples (self, &region, error) &&
      gst_surface_launch (self->device, &launch, error);
}

static gboolean
pack (GstGray16Mapper *self, const GstGray16Settings *settings,
    const GstSurfaceFrame *in, const GstSurfaceFrame *out, GError **error)
{
  const Gray16PackParams params = { self->input.swap,
    out->layout.n_planes == 2 };

  return (params.is_interleaved ||
             gst_surface_plane_fill (&out->planes[2], 0x8080, error)) &&
      gst_surface_launch (self->device,
          &(GstSurfaceLaunch){ &surface_op_gray16_pack,
              { &in->planes[0], &out->planes[0], &out->planes[1] }, &params,
              in->layout.width, in->layout.height, settings->n_threads },
          error);
}

static const GstSurfacePlane *
get_state (GstGray16Mapper *self)
{
  switch (self->mapping.source) {
    case GRAY16_FROM_WINDOW:
      return &self->window;
    case GRAY16_FROM_TABLE:
      return &self->table;
    case GRAY16_FROM_TONE_CURVE:
      return &self->detail.curve;
    default:
      return NULL;
  }
}

/* For the modes in which a sample's level is the same all over the frame. */
static gboolean
map (GstGray16Mapper *self, const GstGray16Settings *settings, Gray16Span span,
    const GstSurfaceFrame *in, GError **error)
{
  if (settings->is_falling)
    span = (Gray16Span){ span.last, span.first };

  if (settings->mode == GST_GRAY16_MODE_SHIFT ||
      settings->mode == GST_GRAY16_MODE_WINDOW) {
    self->mapping = (Gray16Mapping){ GRAY16_FROM_PARAMS,
      make_fixed_ramp (settings, self->input, span), span };
  } else {
    self->mapping = (Gray16Mapping){ settings->mode == GST_GRAY16_MODE_AUTO ?
          GRAY16_FROM_WINDOW :
          GRAY16_FROM_TABLE,
      .span = span };
    if (!adapt (self, settings, in, error))
      return FALSE;
  }
  return gst_gray16_painter_map (self->painter, &in->planes[0], self->input,
      &self->mapping, get_state (self), error);
}

static gboolean
draw_detail (GstGray16Mapper *self, const GstGray16Settings *settings,
    const GstSurfaceFrame *in, GError **error)
{
  const Gray16Span tones = { 0, GRAY16_WHITE };
  const Gray16AdaptParams params = make_adapt_params (
      settings, tones, self->epoch);

  self->mapping = (Gray16Mapping){ GRAY16_FROM_TONE_CURVE, .span = tones };
  return gst_gray16_detail_draw (&self->detail, settings, &params,
      &in->planes[0], &self->window, self->painter, error);
}

static gboolean
draw_clahe (GstGray16Mapper *self, const GstGray16Settings *settings,
    Gray16Span span, const GstSurfaceFrame *in, GError **error)
{
  self->mapping = (Gray16Mapping){ GRAY16_FROM_WINDOW,
    .span = gst_gray16_clahe_begin (&self->clahe, settings, span) };
  return adapt (self, settings, in, error) &&
      gst_gray16_clahe_draw (&self->clahe, settings, &in->planes[0],
          &self->window, self->painter, error);
}

gboolean
gst_gray16_mapper_convert (GstGray16Mapper *self,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const Gray16Input input = gst_gray16_settings_get_input (settings, &self->in);
  Gray16Span span;

  if (settings->mode != self->mode || input.swap != self->input.swap ||
      input.flip != self->input.flip)
    gst_gray16_mapper_restart (self);
  self->mode = settings->mode;
  self->input = input;

  if (settings->mode == GST_GRAY16_MODE_PACK)
    return pack (self, settings, in, out, error);
  if (!gst_gray16_painter_begin (self->painter, settings, out,
          gst_surface_buffer_has_two_fields (in->buffer, &self->in), &span,
          error))
    return FALSE;

  if (settings->mode == GST_GRAY16_MODE_DETAIL)
    return draw_detail (self, settings, in, error);
  if (settings->mode == GST_GRAY16_MODE_CLAHE)
    return draw_clahe (self, settings, span, in, error);
  return map (self, settings, span, in, error);
}

const GstSurfacePlane *
gst_gray16_mapper_get_mapping (GstGray16Mapper *self, Gray16Mapping *mapping)
{
  *mapping = self->mapping;
  return get_state (self);
}

const GstSurfacePlane *
gst_gray16_mapper_find_window (GstGray16Mapper *self,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    GError **error)
{
  self->input = gst_gray16_settings_get_input (settings, &self->in);
  self->mapping.span = (Gray16Span){ 0, 255 };
  return adapt (self, settings, in, error) ? &self->window : NULL;
}

gboolean
gst_gray16_mapper_measure (GstGray16Mapper *self,
    const GstGray16Settings *settings, const GstSurfaceFrame *in,
    GstSurface *result, GError **error)
{
  const GstSurfacePlane region = get_region (self, settings, in);
  const GstSurfacePlane extent = gst_surface_get_plane (result, 0);
  const GstSurfaceLaunch launch = { &surface_op_gray16_extent,
    { &region, &extent,
        settings->mode == GST_GRAY16_MODE_AUTO ||
                settings->mode == GST_GRAY16_MODE_CLAHE ?
            &self->window :
            NULL },
    &self->input, region.row_bytes / 2, region.rows };

  return gst_surface_plane_fill (&extent, 0, error) &&
      gst_surface_launch (self->device, &launch, error) &&
      gst_surface_publish (result, error);
}
