/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstkernelsource.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <gst/surface/device/gstsurfaceerror.h>

#define MAX_SOURCE_BYTES (1 << 20)
#define UTF8_BOM "\xef\xbb\xbf"

static gboolean
check_size (const gchar *name, guint64 size, GError **error)
{
  return size <= MAX_SOURCE_BYTES ||
      GST_SURFACE_FAIL (error, RESOURCE, SETTINGS,
          "The kernel %s has %" G_GUINT64_FORMAT " bytes, and the limit is "
          "1 MiB (%d bytes)",
          name, size, MAX_SOURCE_BYTES);
}

static gboolean
read_file (const gchar *location, const gchar *name, gchar **data, gsize *size,
    GError **error)
{
  g_autoptr (GError) reason = NULL;
  GStatBuf status;

  if (g_stat (location, &status) != 0) {
    const gchar *cause = g_strerror (errno);

    return GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
        "Could not open the kernel %s: %s; check the location property", name,
        cause);
  }
  /* A pipe or a device might never end. */
  if (!S_ISREG (status.st_mode))
    return GST_SURFACE_FAIL (error, RESOURCE, OPEN_READ,
        "The kernel %s is not a regular file; check the location property",
        name);

  return check_size (name, status.st_size, error) &&
      (g_file_get_contents (location, data, size, &reason) ||
          GST_SURFACE_FAIL (error, RESOURCE, OPEN_READ,
              "Could not read the kernel: %s", reason->message));
}

/* Stray bytes, as in a Latin-1 comment, become replacement characters. */
static gchar *
decode (const gchar *data, gsize size)
{
  if (g_str_has_prefix (data, "\xff\xfe") ||
      g_str_has_prefix (data, "\xfe\xff"))
    return g_convert (data, size, "UTF-8", "UTF-16", NULL, NULL, NULL);
  if (strlen (data) != size)
    return NULL;
  return g_utf8_make_valid (
      g_str_has_prefix (data, UTF8_BOM) ? data + strlen (UTF8_BOM) : data, -1);
}

static void
unify_line_ends (gchar *text)
{
  gchar *to = text;

  for (const gchar *from = text; *from; from++) {
    if (*from != '\r')
      *to++ = *from;
    else if (from[1] != '\n')
      *to++ = '\n';
  }
  *to = '\0';
}

GstKernelSource *
gst_kernel_source_new (GstKernelLanguage language, const gchar *location,
    const gchar *text, GError **error)
{
  g_autofree gchar *name = location ? g_filename_display_name (location) :
                                      g_strdup ("source");
  g_autofree gchar *contents = NULL;
  gsize size = text ? strlen (text) : 0;
  GstKernelSource *self;
  gchar *decoded;

  if (!location && !text) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no kernel to run; set the location or the source property");
    return NULL;
  }
  if ((location && !read_file (location, name, &contents, &size, error)) ||
      !check_size (name, size, error))
    return NULL;

  decoded = decode (location ? contents : text, size);
  if (!decoded) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
        "The kernel %s is not text; save its source code as UTF-8", name);
    return NULL;
  }
  unify_line_ends (decoded);

  self = g_atomic_rc_box_new (GstKernelSource);
  *self = (GstKernelSource){ language, g_steal_pointer (&name), decoded };
  return self;
}

GstKernelSource *
gst_kernel_source_ref (GstKernelSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GstKernelSource *self = data;

  g_free (self->name);
  g_free (self->text);
}

void
gst_kernel_source_unref (GstKernelSource *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
