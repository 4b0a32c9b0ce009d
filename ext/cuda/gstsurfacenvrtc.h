/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* NVIDIA's run-time compiler, loaded when it is first needed. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

/* An image for cuModuleLoadData() on a GPU of @architecture (90 for sm_90). */
gchar *gst_surface_nvrtc_compile (
    const gchar *source, gint architecture, GError **error);

G_END_DECLS
