/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames a set of planes can make. */

#pragma once

#include "gstplanes.h"

G_BEGIN_DECLS

/* @planes has the caps of each kind of plane, or NULL; luma is required. Gives
 * a structure for each format that fits them, best first. */
GstCaps *gst_plane_merge_find_caps (GstCaps *const *planes, GError **error);

G_END_DECLS
