/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstdepthformat.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <math.h>

#define MIN_WIDTH 128
#define N_BITS (8 * GST_DEPTH_DESCRIPTION_SIZE)
#define MAGIC ('D' << 8 | 'P')

/* Where the fields of a description start. */
enum
{
  AT_MAGIC = 0,
  AT_VERSION = 2,
  AT_BITS = 3,
  AT_SIGNED = 4,
  AT_WIDTH = 5,
  AT_HEIGHT = 7,
  AT_NEAR = 9,
  AT_FAR = 11,
  AT_SCALE = 13,
  AT_OFFSET = 21,
  AT_UNIT = 29,
  AT_CHECKSUM = 60
};

enum
{
  BLACK,
  GREY,
  WHITE,
  N_LEVELS
};

static const gint levels[N_LEVELS] = { DEPTH_BLACK, DEPTH_GREY, DEPTH_WHITE };
static const guint8 marker[GST_DEPTH_STRIPES] = { WHITE, BLACK, WHITE, WHITE,
  GREY, BLACK, BLACK, WHITE, GREY, GREY, BLACK, WHITE, BLACK, GREY, BLACK,
  WHITE };

/* A change of range moves black by 14 or more, and white by 17 or more. Their
 * errors add up then, while an encoder's do not. */
#define MAX_CONTRAST_ERROR 20
#define MAX_LEVEL_ERROR 13

/* A conversion keeps the stripes of one level together, and damage does not. */
#define MAX_SPREAD 8

static guint
count_band_rows (guint width)
{
  const guint across = width / DEPTH_CELL;

  return GST_ROUND_UP_16 ((N_BITS + across - 1) / across * DEPTH_CELL) +
      GST_DEPTH_MARKER_ROWS;
}

GstDepthLayout
gst_depth_layout_for_picture (guint width, guint height)
{
  GstDepthLayout layout = { .width = MAX (GST_ROUND_UP_16 (width), MIN_WIDTH),
    .rows = GST_ROUND_UP_16 (height) };

  layout.band_rows = count_band_rows (layout.width);
  layout.height = 2 * layout.rows + layout.band_rows;
  return layout;
}

gboolean
gst_depth_layout_for_frame (GstDepthLayout *layout, guint width, guint height)
{
  if (width < MIN_WIDTH || height <= count_band_rows (width))
    return FALSE;

  *layout = gst_depth_layout_for_picture (
      width, (height - count_band_rows (width)) / 2);
  return layout->width == width && layout->height == height;
}

guint32
gst_depth_checksum (const guint8 *bytes, gsize size)
{
  guint32 crc = G_MAXUINT32;

  for (gsize i = 0; i < size; i++) {
    crc ^= bytes[i];
    for (guint bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}

typedef union
{
  gdouble value;
  guint64 bits;
} Real;

/* Big-endian. GStreamer's macros for that assume alignment on x86. */
static void
put (guint8 *field, guint size, guint64 value)
{
  for (; size > 0; value >>= 8)
    field[--size] = value & 0xff;
}

static guint64
get (const guint8 *field, guint size)
{
  guint64 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | field[i];
  return value;
}

void
gst_depth_description_write (
    const GstDepthDescription *self, guint8 bytes[GST_DEPTH_DESCRIPTION_SIZE])
{
  memset (bytes, 0, GST_DEPTH_DESCRIPTION_SIZE);
  put (bytes + AT_MAGIC, 2, MAGIC);
  bytes[AT_VERSION] = GST_DEPTH_VERSION;
  bytes[AT_BITS] = self->samples.bits;
  bytes[AT_SIGNED] = self->samples.is_signed != FALSE;
  put (bytes + AT_WIDTH, 2, self->width);
  put (bytes + AT_HEIGHT, 2, self->height);
  put (bytes + AT_NEAR, 2, self->near);
  put (bytes + AT_FAR, 2, self->far);
  put (bytes + AT_SCALE, 8, (Real){ .value = self->samples.scale }.bits);
  put (bytes + AT_OFFSET, 8, (Real){ .value = self->samples.offset }.bits);
  memcpy (bytes + AT_UNIT, self->samples.unit,
      strnlen (self->samples.unit, AT_CHECKSUM - AT_UNIT));
  put (bytes + AT_CHECKSUM, 4, gst_depth_checksum (bytes, AT_CHECKSUM));
}

GstDepthVerdict
gst_depth_description_parse (GstDepthDescription *self,
    const guint8 bytes[GST_DEPTH_DESCRIPTION_SIZE], GError **error)
{
  GstDepthDescription read = {
    .width = get (bytes + AT_WIDTH, 2),
    .height = get (bytes + AT_HEIGHT, 2),
    .near = get (bytes + AT_NEAR, 2),
    .far = get (bytes + AT_FAR, 2),
    .samples = { .bits = bytes[AT_BITS],
        .is_signed = bytes[AT_SIGNED],
        .scale = (Real){ .bits = get (bytes + AT_SCALE, 8) }.value,
        .offset = (Real){ .bits = get (bytes + AT_OFFSET, 8) }.value },
  };
  const GstSurfaceSamples *samples = &read.samples;

  G_STATIC_ASSERT (sizeof samples->unit > AT_CHECKSUM - AT_UNIT);
  memcpy (read.samples.unit, bytes + AT_UNIT, AT_CHECKSUM - AT_UNIT);

  if (get (bytes + AT_MAGIC, 2) != MAGIC ||
      get (bytes + AT_CHECKSUM, 4) != gst_depth_checksum (bytes, AT_CHECKSUM))
    return GST_DEPTH_DAMAGED;

  if (bytes[AT_VERSION] > GST_DEPTH_VERSION) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED,
        "The depth is packed in a later version, %u, and this depthunpack "
        "reads only version %u; update gst-surface",
        bytes[AT_VERSION], GST_DEPTH_VERSION);
    return GST_DEPTH_UNSUPPORTED;
  }
  if (bytes[AT_VERSION] == 0 || read.width == 0 || read.height == 0 ||
      read.near >= read.far || samples->bits < 1 || samples->bits > 16 ||
      samples->is_signed > 1 || !isnormal (samples->scale) ||
      !isfinite (samples->offset) ||
      !g_utf8_validate (samples->unit, -1, NULL)) {
    g_set_error_literal (error, GST_STREAM_ERROR, GST_STREAM_ERROR_DECODE,
        "The description of the depth has a right checksum, but values that "
        "the format does not allow");
    return GST_DEPTH_UNSUPPORTED;
  }

  *self = read;
  return GST_DEPTH_GOOD;
}

void
gst_depth_band_draw (const GstDepthLayout *layout,
    const guint8 bytes[GST_DEPTH_DESCRIPTION_SIZE], guint8 *band, gsize pitch)
{
  const guint across = layout->width / DEPTH_CELL,
              stripe = layout->width / GST_DEPTH_STRIPES;

  for (guint y = 0; y < layout->band_rows; y++, band += pitch) {
    if (y >= layout->band_rows - GST_DEPTH_MARKER_ROWS) {
      for (guint i = 0; i < GST_DEPTH_STRIPES; i++)
        memset (band + i * stripe, levels[marker[i]], stripe);
      continue;
    }
    for (guint x = 0, i = y / DEPTH_CELL * across; x < across; x++, i++)
      memset (band + x * DEPTH_CELL,
          i < N_BITS && bytes[i / 8] & 0x80 >> i % 8 ? DEPTH_WHITE :
                                                       DEPTH_BLACK,
          DEPTH_CELL);
  }
}

gboolean
gst_depth_is_marker (const guint stripes[GST_DEPTH_STRIPES])
{
  const guint gap = 16;
  guint low[N_LEVELS] = { G_MAXUINT, G_MAXUINT, G_MAXUINT },
        high[N_LEVELS] = { 0 };

  for (guint i = 0; i < GST_DEPTH_STRIPES; i++) {
    low[marker[i]] = MIN (low[marker[i]], stripes[i]);
    high[marker[i]] = MAX (high[marker[i]], stripes[i]);
  }
  return high[BLACK] + gap < low[GREY] && high[GREY] + gap < low[WHITE];
}

static gboolean
check_levels (const guint stripes[GST_DEPTH_STRIPES], GError **error)
{
  gint means[N_LEVELS] = { 0 }, counts[N_LEVELS] = { 0 };
  gboolean ok = TRUE;

  for (guint i = 0; i < GST_DEPTH_STRIPES; i++) {
    means[marker[i]] += (gint) stripes[i];
    counts[marker[i]]++;
  }
  for (guint i = 0; i < N_LEVELS; i++) {
    means[i] = (means[i] + counts[i] / 2) / counts[i];
    ok &= ABS (means[i] - levels[i]) <= MAX_LEVEL_ERROR;
  }

  if (ok &&
      ABS (means[WHITE] - means[BLACK] - (DEPTH_WHITE - DEPTH_BLACK)) <=
          MAX_CONTRAST_ERROR)
    return TRUE;
  return GST_SURFACE_FAIL (error, STREAM, FORMAT,
      "The video was range-converted after depthpack, or its levels were "
      "changed: luma %d, %d and %d have become %d, %d and %d. Keep it in "
      "limited range all the way",
      levels[BLACK], levels[GREY], levels[WHITE], means[BLACK], means[GREY],
      means[WHITE]);
}

static gboolean
is_even (const guint stripes[GST_DEPTH_STRIPES])
{
  for (guint i = 0; i < GST_DEPTH_STRIPES; i++) {
    for (guint j = 0; j < GST_DEPTH_STRIPES; j++) {
      if (marker[i] == marker[j] && stripes[i] > stripes[j] + MAX_SPREAD)
        return FALSE;
    }
  }
  return TRUE;
}

static const guint16 *
get_row (const SurfacePlane *cells, guint y)
{
  return (const guint16 *) surface_plane_row (cells, (gint) y);
}

GstDepthVerdict
gst_depth_band_read (const GstDepthLayout *layout, const SurfacePlane *cells,
    GstDepthDescription *description, GError **error)
{
  const guint across = layout->width / DEPTH_CELL;
  const guint16 *row = get_row (
      cells, (layout->band_rows - GST_DEPTH_MARKER_ROWS / 2) / DEPTH_CELL);
  guint8 bytes[GST_DEPTH_DESCRIPTION_SIZE] = { 0 };
  guint stripes[GST_DEPTH_STRIPES];
  GstDepthDescription read;
  GstDepthVerdict verdict;
  GstDepthLayout stated;
  gboolean marked;

  for (guint i = 0; i < GST_DEPTH_STRIPES; i++)
    stripes[i] = row[(2 * i + 1) * across / (2 * GST_DEPTH_STRIPES)];
  marked = gst_depth_is_marker (stripes);
  if (marked && is_even (stripes) && !check_levels (stripes, error))
    return GST_DEPTH_CONVERTED;
  marked = marked && check_levels (stripes, NULL);

  for (guint y = 0, i = 0, bits = 0; i < N_BITS; y++) {
    row = get_row (cells, y);
    for (guint x = 0; x < across && i < N_BITS; x++, i++) {
      bits = bits << 1 | (row[x] >= DEPTH_GREY);
      bytes[i / 8] = bits & 0xff;
    }
  }
  verdict = gst_depth_description_parse (&read, bytes, error);
  if (verdict != GST_DEPTH_GOOD)
    return verdict;

  stated = gst_depth_layout_for_picture (read.width, read.height);
  if (stated.width != layout->width || stated.height != layout->height) {
    g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
        "The video was scaled or cropped after depthpack, from %ux%u to %ux%u",
        stated.width, stated.height, layout->width, layout->height);
    return GST_DEPTH_RESIZED;
  }

  *description = read;
  return marked ? GST_DEPTH_GOOD : GST_DEPTH_DAMAGED;
}
