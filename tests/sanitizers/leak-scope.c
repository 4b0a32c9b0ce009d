/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps the start-up of GLib and GStreamer out of LeakSanitizer's reports. */

#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/lsan_interface.h>

/* GLib's constructor allocates a table that it later abandons on purpose. It
 * runs between these two. */

static void
before_libraries (void)
{
  __lsan_disable ();
}

__attribute__ ((section (".preinit_array"), used)) static void (*const first) (
    void) = before_libraries;

__attribute__ ((constructor)) static void
after_libraries (void)
{
  __lsan_enable ();
}

/* gst_init() does its work in here, which can mean loading every plugin on the
 * machine. */
gboolean
g_option_context_parse (
    GOptionContext *context, gint *argc, gchar ***argv, GError **error)
{
  __typeof__ (g_option_context_parse) *real = dlsym (
      RTLD_NEXT, "g_option_context_parse");
  gboolean parsed;

  __lsan_disable ();
  parsed = real (context, argc, argv, error);
  __lsan_enable ();
  return parsed;
}
