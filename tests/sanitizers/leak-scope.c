/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps what GLib and GStreamer leak on purpose out of LeakSanitizer's reports.
 */

#include <dlfcn.h>
#include <gst/gst.h>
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

/* GStreamer abandons its list of log functions at each change, as another
 * thread may be reading it. */

void (gst_debug_add_log_function) (
    GstLogFunction func, gpointer data, GDestroyNotify notify)
{
  __typeof__ (gst_debug_add_log_function) *real = dlsym (
      RTLD_NEXT, "gst_debug_add_log_function");

  __lsan_disable ();
  real (func, data, notify);
  __lsan_enable ();
}
