/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames a set of planesplit's pads can take. */

#pragma once

#include "gstplanes.h"

G_BEGIN_DECLS

/* Answers a caps @query on @sinkpad. @pads has the source pad of each kind of
 * plane, or NULL. */
gboolean gst_plane_split_query_caps (
    GstPad *sinkpad, GstPad *const *pads, GstQuery *query);

G_END_DECLS
