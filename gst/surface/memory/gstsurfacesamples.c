/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacesamples.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <math.h>

enum
{
  BITS,
  SIGNED,
  INVALID,
  SCALE,
  OFFSET,
  UNIT,
  N_FIELDS
};

static const struct
{
  const gchar *name, *takes;
} fields[N_FIELDS] = {
  { "sample-bits", "a whole number from 1 to 16" },
  { "sample-signed", "true or false" },
  { "sample-invalid", "a whole number from -32768 to 65535" },
  { "sample-scale", "a number other than 0" },
  { "sample-offset", "a number" },
  { "sample-unit", "UTF-8 text of up to 31 bytes" },
};

/* In a launch line, 1 is an integer and 1/64 a fraction. NAN if it is none. */
static gdouble
get_number (const GValue *value)
{
  g_auto (GValue) real = G_VALUE_INIT;

  g_value_init (&real, G_TYPE_DOUBLE);
  return g_value_transform (value, &real) ? g_value_get_double (&real) : NAN;
}

static gboolean
is_whole (gdouble number, gint min, gint max)
{
  return number >= min && number <= max && number == (gint) number;
}

static gboolean
read_field (GstSurfaceSamples *self, guint field, const GValue *value)
{
  gdouble number = get_number (value);
  const gchar *text =
      G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;

  if (field == BITS && is_whole (number, 1, 16))
    self->bits = (gint) number;
  else if (field == SIGNED && G_VALUE_HOLDS_BOOLEAN (value))
    self->is_signed = g_value_get_boolean (value);
  else if (field == SIGNED && is_whole (number, 0, 1))
    self->is_signed = (gint) number;
  else if (field == INVALID &&
      is_whole (number, G_MININT16, GST_SURFACE_NO_INVALID))
    self->invalid = (gint) number;
  else if (field == SCALE && isnormal (number))
    self->scale = number;
  else if (field == OFFSET && isfinite (number))
    self->offset = number;
  else if (field == UNIT && text && strlen (text) < sizeof self->unit &&
      g_utf8_validate (text, -1, NULL))
    g_strlcpy (self->unit, text, sizeof self->unit);
  else
    return FALSE;
  return TRUE;
}

gboolean
gst_surface_samples_from_structure (
    GstSurfaceSamples *self, const GstStructure *structure, GError **error)
{
  gboolean ok = TRUE;

  *self = (GstSurfaceSamples) GST_SURFACE_SAMPLES_INIT;
  for (guint i = 0; i < N_FIELDS; i++) {
    const GValue *value = gst_structure_get_value (structure, fields[i].name);

    if (value && !read_field (self, i, value) && ok) {
      g_autofree gchar *text = gst_value_serialize (value);

      ok = GST_SURFACE_FAIL (error, STREAM, FORMAT, "%s must be %s, not %.100s",
          fields[i].name, fields[i].takes, text);
    }
  }

  if (self->invalid != GST_SURFACE_NO_INVALID)
    self->invalid = self->is_signed ? (gint16) self->invalid :
                                      (guint16) self->invalid;
  return ok;
}

void
gst_surface_samples_to_structure (
    const GstSurfaceSamples *self, GstStructure *s)
{
  gst_surface_samples_remove (s);
  if (self->bits != 16)
    gst_structure_set (s, fields[BITS].name, G_TYPE_INT, self->bits, NULL);
  if (self->is_signed)
    gst_structure_set (s, fields[SIGNED].name, G_TYPE_BOOLEAN, TRUE, NULL);
  if (self->invalid != GST_SURFACE_NO_INVALID)
    gst_structure_set (
        s, fields[INVALID].name, G_TYPE_INT, self->invalid, NULL);
  if (self->scale != 1)
    gst_structure_set (s, fields[SCALE].name, G_TYPE_DOUBLE, self->scale, NULL);
  if (self->offset != 0)
    gst_structure_set (
        s, fields[OFFSET].name, G_TYPE_DOUBLE, self->offset, NULL);
  if (self->unit[0])
    gst_structure_set (s, fields[UNIT].name, G_TYPE_STRING, self->unit, NULL);
}

void
gst_surface_samples_pass_on (const GstStructure *from, GstStructure *to)
{
  for (guint i = 0; i < N_FIELDS; i++) {
    const GValue *value = gst_structure_get_value (from, fields[i].name);

    if (value && !gst_structure_has_field (to, fields[i].name))
      gst_structure_set_value (to, fields[i].name, value);
  }
}

void
gst_surface_samples_remove (GstStructure *structure)
{
  for (guint i = 0; i < N_FIELDS; i++)
    gst_structure_remove_field (structure, fields[i].name);
}
