/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstplanemark.h"

#define QUERY_NAME "GstPlaneTrace"

struct _GstPlaneOrigin
{
  guint64 splitter, frame;
  guint made; /* a bit for each kind; atomic */
  gint n_marks[GST_PLANE_N_KINDS]; /* atomic */
};

typedef struct
{
  GstMeta meta;
  GstPlaneOrigin *origin;
  GstPlaneKind kind;
} Mark;

guint64
gst_plane_mark_next_number (void)
{
  static _Atomic guint64 last;

  return ++last;
}

GstPlaneOrigin *
gst_plane_origin_new (guint64 splitter)
{
  GstPlaneOrigin *origin = g_atomic_rc_box_new0 (GstPlaneOrigin);

  origin->splitter = splitter;
  origin->frame = gst_plane_mark_next_number ();
  return origin;
}

void
gst_plane_origin_unref (GstPlaneOrigin *origin)
{
  g_atomic_rc_box_release (origin);
}

static gboolean
mark_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  Mark *mark = (Mark *) meta;
  const Mark *model = params;

  mark->origin = g_atomic_rc_box_acquire (model->origin);
  mark->kind = model->kind;
  g_atomic_int_inc (&mark->origin->n_marks[mark->kind]);
  return TRUE;
}

static void
mark_free (GstMeta *meta, GstBuffer *buffer)
{
  Mark *mark = (Mark *) meta;

  g_atomic_int_add (&mark->origin->n_marks[mark->kind], -1);
  gst_plane_origin_unref (mark->origin);
}

static gboolean
mark_transform (
    GstBuffer *dst, GstMeta *meta, GstBuffer *src, GQuark type, gpointer data)
{
  gst_plane_mark_add (dst, ((Mark *) meta)->origin, ((Mark *) meta)->kind);
  return TRUE;
}

static const GstMetaInfo *
get_info (void)
{
  static const gchar *tags[] = { NULL };
  static const GstMetaInfo *info;

  if (g_once_init_enter (&info))
    g_once_init_leave (&info,
        gst_meta_register (gst_meta_api_type_register ("GstPlaneMarkAPI", tags),
            "GstPlaneMark", sizeof (Mark), mark_init, mark_free,
            mark_transform));
  return info;
}

#define FOR_EACH_MARK(mark, buffer)                          \
  for (Mark * (mark), *state = NULL;                         \
       ((mark) = (Mark *) gst_buffer_iterate_meta_filtered ( \
            buffer, (gpointer *) &state, get_info ()->api));)

static Mark *
find_mark (GstBuffer *buffer, guint64 splitter)
{
  FOR_EACH_MARK (mark, buffer) {
    if (mark->origin->splitter == splitter)
      return mark;
  }
  return NULL;
}

void
gst_plane_mark_add (
    GstBuffer *buffer, GstPlaneOrigin *origin, GstPlaneKind kind)
{
  Mark *old = find_mark (buffer, origin->splitter);

  g_atomic_int_or (&origin->made, 1u << kind);
  gst_buffer_add_meta (
      buffer, get_info (), &(Mark){ .origin = origin, .kind = kind });
  /* An application can feed a frame back to the splitter that it came from. */
  if (old)
    gst_buffer_remove_meta (buffer, &old->meta);
}

gboolean
gst_plane_is_marked (GstBuffer *buffer)
{
  return gst_buffer_get_meta (buffer, get_info ()->api) != NULL;
}

/* Of several splitters the last counts: frames may have been repeated since
 * the one before. */
gboolean
gst_plane_mark_compare (GstBuffer *a, GstBuffer *b, gint *order)
{
  guint64 last = 0;

  FOR_EACH_MARK (mark, a) {
    const Mark *other = find_mark (b, mark->origin->splitter);

    if (other && mark->origin->frame > last) {
      last = mark->origin->frame;
      *order = (last > other->origin->frame) - (last < other->origin->frame);
    }
  }
  return last > 0;
}

GstPlaneFate
gst_plane_mark_trace (GstPad *sinkpad, GstBuffer *sibling)
{
  GstPlaneOrigin *last = NULL;
  gint kind = 0;

  FOR_EACH_MARK (mark, sibling) {
    g_autoptr (GstQuery) query = gst_query_new_custom (GST_QUERY_CUSTOM,
        gst_structure_new (QUERY_NAME, "splitter", G_TYPE_UINT64,
            mark->origin->splitter, NULL));

    if ((!last || mark->origin->frame > last->frame) &&
        gst_pad_peer_query (sinkpad, query) &&
        gst_structure_get_int (gst_query_get_structure (query), "kind", &kind))
      last = mark->origin;
  }

  if (!last)
    return GST_PLANE_FATE_UNRELATED;
  if (!(g_atomic_int_get (&last->made) & 1u << kind))
    return GST_PLANE_FATE_NOT_MADE;
  return g_atomic_int_get (&last->n_marks[kind]) > 0 ?
      GST_PLANE_FATE_UNDER_WAY :
      GST_PLANE_FATE_GONE;
}

gboolean
gst_plane_mark_answer (GstQuery *query, guint64 splitter, GstPlaneKind kind)
{
  const GstStructure *s = gst_query_get_structure (query);
  guint64 wanted;

  if (!s || !gst_structure_has_name (s, QUERY_NAME) ||
      !gst_structure_get_uint64 (s, "splitter", &wanted) || wanted != splitter)
    return FALSE;

  gst_structure_set (
      gst_query_writable_structure (query), "kind", G_TYPE_INT, kind, NULL);
  return TRUE;
}
