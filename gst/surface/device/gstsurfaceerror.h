/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Errors travel as GErrors in GStreamer's own domains, with a message that
 * names the cause and the remedy, and the element posts them. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

#define GST_SURFACE_POST(element, type, error)                                 \
  gst_element_message_full (GST_ELEMENT_CAST (element), type, (error)->domain, \
      (error)->code, g_strdup ((error)->message), NULL, __FILE__,              \
      GST_FUNCTION, __LINE__)

#define GST_SURFACE_POST_ERROR(element, error) \
  GST_SURFACE_POST (element, GST_MESSAGE_ERROR, error)

/* Sets @error to, say, (RESOURCE, FAILED) and evaluates to FALSE. */
#define GST_SURFACE_FAIL(error, domain, code, ...)                             \
  (g_set_error (                                                               \
       error, GST_##domain##_ERROR, GST_##domain##_ERROR_##code, __VA_ARGS__), \
      FALSE)

G_END_DECLS
