/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes planemerge look again while a pad is empty.
 *
 * Unless it is live, GstAggregator aggregates only when every pad has a buffer,
 * and a plane that was dropped never comes. A tick is a gap that stands in for
 * it, on a pad that still has `wants_tick` set when the tick's turn comes. */

#pragma once

#include "gstplanemergepad.h"

G_BEGIN_DECLS

typedef struct _GstPlaneTicker GstPlaneTicker;

GstPlaneTicker *gst_plane_ticker_new (GstAggregator *merge);
void gst_plane_ticker_free (GstPlaneTicker *ticker);

/* Sends ticks in a moment, to the pads that then want one. */
void gst_plane_ticker_arm (GstPlaneTicker *ticker);

/* Sends one now. Wanted or not, it wakes the aggregating thread. */
void gst_plane_tick_send (GstAggregator *merge, GstPlaneMergePad *pad);

/* For sink_event: takes @event, and returns TRUE, if it is a tick. */
gboolean gst_plane_tick_receive (
    GstAggregator *merge, GstPlaneMergePad *pad, GstEvent *event);

gboolean gst_plane_is_tick (GstBuffer *buffer);

/* For aggregate: takes a tick off @pad, which then wants none. Returns whether
 * there was one. */
gboolean gst_plane_tick_drop (GstPlaneMergePad *pad);

G_END_DECLS
