/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gray16denoise
 * @title: gray16denoise
 *
 * Averages 16-bit grey over time where the scene is still, and lets go where it
 * moves. It finds the level of the noise by itself, and can bridge the holes
 * that flicker in a depth camera's frames.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 v4l2src ! video/x-raw,format=GRAY16_LE ! gray16denoise \
 *     ! gray16convert mode=auto ! videoconvert ! autovideosink
 * ]|
 */

#include "config.h"

#include "gstgray16input.h"

#include <gst/surface/element/gstsurfacefilter.h>
#include <kernels/ops/gray16-denoise.h>
#include <kernels/ops/gray16-noise.h>

#define FORMATS "{ GRAY16_LE, GRAY16_BE }"

/* Noise changes slowly, and a launch costs as much as a small frame does. */
#define ESTIMATE_INTERVAL 8

typedef struct
{
  guint strength;
  gdouble noise;
  guint hold;
} Settings;

/* Where fields alternate, each has its own past, one below the other. */
typedef struct
{
  guint64 n_frames[2]; /* of each field */
  guint n_estimates;
  guint until_estimate; /* frames */
} State;

enum
{
  IMAGE_OUTPUTS, /* two, which take turns to be the previous */
  IMAGE_BYTES = IMAGE_OUTPUTS + 2,
  IMAGE_AGES,
  IMAGE_NOISE
};

GST_SURFACE_FILTER_DEFINE (GstGray16Denoise, gst_gray16_denoise, gray16denoise);

static gboolean
has_fields (GstSurfaceFilter *filter)
{
  return filter->input.info.interlace_mode ==
      GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

/* Noise alone gives a sum of nine changes 3 deviations. A lower gate leaves
 * more noise, and a higher one trails. A long average needs a higher one, as
 * each false alarm costs it more. */
static guint
choose_deviations (const Settings *settings)
{
  return MAX (7, 3 + g_bit_storage (settings->strength));
}

/* The rows of @field in an image with @bytes a pixel. A first frame does not
 * depend on what an image holds, so one of the right size is kept. */
static GstSurfacePlane
get_image (GstSurfaceFilter *filter, guint index, gsize bytes, guint field)
{
  const GstSurfacePlane *image = &filter->images[index];
  gsize row_bytes = bytes * filter->in.width;
  guint height = filter->in.height, rows = height << has_fields (filter);

  if (!image->surface || image->row_bytes != row_bytes || image->rows != rows)
    gst_surface_filter_make_image (filter, index, row_bytes, rows);
  return gst_surface_plane_crop (image, 0, field * height, row_bytes, height);
}

static gboolean
estimate_noise (GstSurfaceFilter *filter, const GstSurfacePlane *in,
    const GstSurfacePlane *previous, GError **error)
{
  State *state = filter->state;
  const Gray16NoiseParams params = { gst_gray16_describe_input (filter),
    filter->in.width, filter->in.height, choose_deviations (filter->settings),
    state->n_estimates };

  if (state->n_estimates >= GRAY16_NOISE_EARLY_ROUNDS &&
      --state->until_estimate > 0)
    return TRUE;

  state->n_estimates++;
  state->until_estimate = ESTIMATE_INTERVAL;
  if (!filter->images[IMAGE_NOISE].surface)
    gst_surface_filter_make_image (
        filter, IMAGE_NOISE, sizeof (Gray16Noise), 1);
  return gst_surface_launch (filter->binding.device,
      &(GstSurfaceLaunch){ &surface_op_gray16_noise,
          { in, previous, &filter->images[IMAGE_NOISE] }, &params, 1, 1 },
      error);
}

static gboolean
gst_gray16_denoise_process (GstSurfaceFilter *filter, const GstSurfaceFrame *in,
    const GstSurfaceFrame *out, GError **error)
{
  const Settings *settings = filter->settings;
  State *state = filter->state;
  const guint field = has_fields (filter) &&
      GST_VIDEO_BUFFER_IS_BOTTOM_FIELD (in->buffer);
  const guint64 index = state->n_frames[field]++;
  const guint strength = index > 0 ? settings->strength : 1;
  const gboolean estimates = strength > 1 && settings->noise == 0;
  const Gray16DenoiseParams params = { gst_gray16_describe_input (filter),
    gray16_gate_for_noise (
        settings->noise * GRAY16_NOISE_ONE, choose_deviations (settings)),
    GRAY16_KEEP_ONE - GRAY16_KEEP_ONE / strength, index % 2,
    index > 0 ? settings->hold : 0 };
  const gboolean is_plain = gray16_input_is_plain (params.input);
  const GstSurfacePlane previous = index > 0 ?
      get_image (filter, IMAGE_OUTPUTS + (index - 1) % 2, 2, field) :
      in->planes[0];
  const GstSurfacePlane next = get_image (
      filter, IMAGE_OUTPUTS + index % 2, 2, field);
  const GstSurfacePlane bytes = get_image (filter, IMAGE_BYTES, 1, field);
  GstSurfacePlane ages = { NULL };

  if (settings->hold > 0)
    ages = get_image (filter, IMAGE_AGES, 2, field);
  else
    g_clear_pointer (&filter->images[IMAGE_AGES].surface, gst_surface_unref);

  if (settings->noise > 0)
    state->n_estimates = 0;
  if (estimates && !estimate_noise (filter, &in->planes[0], &previous, error))
    return FALSE;

  return gst_surface_launch (filter->binding.device,
      &(GstSurfaceLaunch){ is_plain ? &surface_op_gray16_denoise_plain :
                                      &surface_op_gray16_denoise,
          { &in->planes[0], &previous, &out->planes[0], &next, &bytes,
              ages.surface ? &ages : NULL,
              estimates ? &filter->images[IMAGE_NOISE] : NULL },
          &params, filter->in.width, filter->in.height },
      error);
}

static gboolean
gst_gray16_denoise_check (GstSurfaceFilter *filter, const GstVideoInfo *in,
    const GstVideoInfo *out, GError **error)
{
  const Settings *settings = filter->settings;

  return settings->hold == 0 ||
      filter->samples.invalid != GST_SURFACE_NO_INVALID ||
      GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
          "hold=%u needs to know which value is a hole, but the caps have no "
          "sample-invalid; put gray16import invalid-value=0 upstream",
          settings->hold);
}

static void
restart (GstSurfaceFilter *filter)
{
  if (filter->state)
    *(State *) filter->state = (State){ 0 };
}

static gboolean
gst_gray16_denoise_passes (GstSurfaceFilter *filter, const GstSurfaceFrame *in)
{
  const Settings *settings = filter->settings;
  gboolean is_off = settings->strength == 1 && settings->hold == 0;

  if (is_off)
    restart (filter);
  return is_off;
}

/* A seek that does not flush shows only in its segment. */
static gboolean
gst_gray16_denoise_sink_event (GstBaseTransform *trans, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT)
    restart (GST_SURFACE_FILTER (trans));
  return GST_BASE_TRANSFORM_CLASS (gst_gray16_denoise_parent_class)
      ->sink_event (trans, event);
}

static void
gst_gray16_denoise_class_init (GstSurfaceFilterClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      GST_PARAM_MUTABLE_PLAYING | GST_PARAM_CONTROLLABLE;
  const GstSurfaceSetting settings[] = {
    { offsetof (Settings, strength),
        g_param_spec_uint ("strength", "Strength",
            "Frames averaged where the scene is still; 1 is off", 1, 256, 8,
            flags) },
    { offsetof (Settings, noise),
        g_param_spec_double ("noise", "Noise",
            "Standard deviation of the noise, in counts; 0 estimates it", 0,
            G_MAXUINT16, 0, flags) },
    { offsetof (Settings, hold),
        g_param_spec_uint ("hold", "Hold",
            "Frames for which a hole (sample-invalid) keeps its last reading",
            0, G_MAXUINT16, 0, flags) },
  };

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "16-bit grey denoiser", "Filter/Effect/Video",
      "Averages frames where the scene is still", GST_SURFACE_AUTHOR);
  gst_surface_filter_class_set_formats (klass, FORMATS, FORMATS);
  gst_surface_filter_class_set_settings (
      klass, settings, G_N_ELEMENTS (settings), sizeof (Settings));
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = gst_gray16_denoise_sink_event;
  klass->state_size = sizeof (State);
  klass->check = gst_gray16_denoise_check;
  klass->passes = gst_gray16_denoise_passes;
  klass->process = gst_gray16_denoise_process;
}
