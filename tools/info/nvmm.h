/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define DEFAULT_CONVERTER "nvvidconv"
#define DEFAULT_CODEC "nvv4l2h265enc ! h265parse ! nvv4l2decoder"

/* Reports the route that each backend takes to NVMM. */
void nvmm_try_routes (gboolean cuda);

/* Reports what the board is, and whether NVIDIA's elements see the pixels that
 * we write by each route, and we theirs. */
gboolean nvmm_self_test (
    gboolean cuda, const gchar *converter, const gchar *codec);
