/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Which frame a plane was parted from.
 *
 * planesplit marks each plane with a meta that has no tags, so filters copy it.
 * A buffer has one mark for each splitter that it has passed. The marks of a
 * frame are counted, which tells a plane that is late from one that a valve or
 * a leaky queue has dropped. */

#pragma once

#include "gstplanes.h"

G_BEGIN_DECLS

/* A frame that was split. */
typedef struct _GstPlaneOrigin GstPlaneOrigin;

/* A number that no splitter or frame has had, and above all of theirs. */
guint64 gst_plane_mark_next_number (void);

GstPlaneOrigin *gst_plane_origin_new (guint64 splitter);
void gst_plane_origin_unref (GstPlaneOrigin *origin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstPlaneOrigin, gst_plane_origin_unref)

void gst_plane_mark_add (
    GstBuffer *buffer, GstPlaneOrigin *origin, GstPlaneKind kind);
gboolean gst_plane_is_marked (GstBuffer *buffer);

/* Whether both have passed one splitter. If so, @order is below, at or above 0
 * as the frame of @a came before, was, or came after that of @b. */
gboolean gst_plane_mark_compare (GstBuffer *a, GstBuffer *b, gint *order);

typedef enum
{
  GST_PLANE_FATE_UNRELATED, /* no splitter of the sibling feeds the pad */
  GST_PLANE_FATE_NOT_MADE, /* the splitter had no such pad at the time */
  GST_PLANE_FATE_UNDER_WAY,
  GST_PLANE_FATE_GONE, /* dropped, or copied without its mark */
} GstPlaneFate;

/* What became of the plane that @sinkpad should get from the frame of @sibling.
 * It sends a query upstream, which splitters answer with the next function. */
GstPlaneFate gst_plane_mark_trace (GstPad *sinkpad, GstBuffer *sibling);
gboolean gst_plane_mark_answer (
    GstQuery *query, guint64 splitter, GstPlaneKind kind);

G_END_DECLS
