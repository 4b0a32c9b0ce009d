/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "harness.h"

/* Sends seeded random formats, sizes, pitches, offsets and metas through
 * @chain, which must give every valid frame back exactly, and refuse the others
 * with an error. @chain may have one %d, for a pitch-align. */
void test_random_layouts (
    const gchar *chain, const GstVideoFormat *formats, guint n_formats);
