/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps GLib's start-up out of LeakSanitizer's reports. Linked
 * into each test program. */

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
