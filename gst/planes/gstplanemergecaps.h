/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frames a set of planes can make. */

#pragma once

#include "gstplanes.h"

G_BEGIN_DECLS

/* @planes has the caps of each kind of plane, or NULL; luma is required, and
 * @is_split if it came from a splitter. Gives a structure for each format that
 * fits them, best first. */
GstCaps *gst_plane_merge_find_caps (
    GstCaps *const *planes, gboolean is_split, GError **error);

/* Whether @chosen has another range than the first of @candidates states. */
gboolean gst_plane_merge_changes_range (
    const GstCaps *candidates, const GstCaps *chosen);

/* Answers a caps @query on @sinkpad with the planes of the formats that the
 * peer of @srcpad takes. */
gboolean gst_plane_merge_query_caps (
    GstPad *sinkpad, GstPlaneKind kind, GstPad *srcpad, GstQuery *query);

G_END_DECLS
