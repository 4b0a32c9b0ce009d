/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "gstsurfacecaps.h"
#include "gstsurfaceinterop.h"

/* Those of our formats that GStreamer's CUDA memory holds in every version. */
#define CUDA_MEMORY_FORMATS \
  "{ NV12, NV21, I420, Y444, P010_10LE, Y444_16LE, RGBA }"

#ifndef HAVE_CUDA_MEMORY
const GstSurfaceInterop *
gst_surface_interop_get (void)
{
  return NULL;
}
#endif

static GstCaps *
parse_caps (const gchar *formats)
{
  g_autofree gchar *text = g_strdup_printf (
      "video/x-raw, format = (string) %s, width = (int) [ 1, %d ], height = "
      "(int) [ 1, %d ], framerate = " GST_VIDEO_FPS_RANGE,
      formats, GST_SURFACE_MAX_SIZE, GST_SURFACE_MAX_SIZE);

  return gst_caps_from_string (text);
}

/* @caps in the memory that @feature names, or in plain memory for NULL. Of
 * their other features, only that of alternating fields means anything here. */
static GstCaps *
with_feature (GstCaps *caps, const gchar *feature)
{
  caps = gst_caps_make_writable (caps);
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstCapsFeatures *old = gst_caps_get_features (caps, i);
    GstCapsFeatures *features = gst_caps_features_new_empty ();

    if (feature)
      gst_caps_features_add (features, feature);
    if (gst_caps_features_contains (old, GST_CAPS_FEATURE_FORMAT_INTERLACED))
      gst_caps_features_add (features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
    if (gst_caps_features_get_size (features) == 0)
      gst_caps_features_add (features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
    gst_caps_set_features (caps, i, features);
  }
  return caps;
}

GstCaps *
gst_surface_caps_new (const gchar *formats)
{
  GstCaps *caps = parse_caps (formats);
#ifdef HAVE_CUDA_MEMORY
  g_autoptr (GstCaps) held = parse_caps (CUDA_MEMORY_FORMATS);

  gst_caps_append (caps,
      with_feature (
          gst_caps_intersect_full (caps, held, GST_CAPS_INTERSECT_FIRST),
          GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY));
#endif

  return caps;
}

void
gst_surface_add_pad_template (GstElementClass *klass, const gchar *name,
    GstPadDirection direction, GstPadPresence presence, const gchar *formats)
{
  g_autoptr (GstCaps) caps = gst_surface_caps_new (formats);

  GST_MINI_OBJECT_FLAG_SET (caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, presence, caps));
}

static gboolean
names_cuda_memory (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (
          features, GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY);
}

gboolean
gst_surface_caps_has_cuda_memory (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 && names_cuda_memory (caps, 0);
}

GstCaps *
gst_surface_caps_for_pad (GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) both = gst_caps_merge (
      with_feature (gst_caps_copy (caps), NULL),
      with_feature (
          gst_caps_copy (caps), GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY));

  return gst_caps_intersect_full (both, template, GST_CAPS_INTERSECT_FIRST);
}

guint
gst_surface_caps_find (const GstCaps *list, const GstCaps *caps)
{
  for (guint i = 0; i < gst_caps_get_size (list); i++) {
    if (names_cuda_memory (list, i) == names_cuda_memory (caps, 0) &&
        gst_structure_can_intersect (
            gst_caps_get_structure (list, i), gst_caps_get_structure (caps, 0)))
      return i;
  }
  return G_MAXUINT;
}

void
gst_surface_pad_walk (GstPad *pad, GstSurfaceLinkFunc func, gpointer data)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  g_autoptr (GstIterator) links = peer && func (pad, peer, data) ?
      gst_pad_iterate_internal_links (peer) :
      NULL;
  g_auto (GValue) link = G_VALUE_INIT;

  while (links && gst_iterator_next (links, &link) == GST_ITERATOR_OK)
    gst_surface_pad_walk (g_value_get_object (&link), func, data);
}

/* Some elements, videocrop for one, list the formats that they can process and
 * then take video/x-raw(ANY) in any format, only to refuse it later. A caps
 * query cannot tell the two apart, so this narrows the caps at @data to what
 * the templates name, looking past queues, tees and capsfilters. */
static gboolean
keep_named_formats (GstPad *pad, GstPad *peer, gpointer data)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (peer);
  g_autoptr (GstCaps) named = gst_caps_new_empty ();
  GstCaps **caps = data;

  for (guint i = 0; i < gst_caps_get_size (template); i++) {
    if (!gst_caps_features_is_any (gst_caps_get_features (template, i)))
      gst_caps_append (named, gst_caps_copy_nth (template, i));
  }
  if (gst_caps_can_intersect (*caps, named))
    gst_caps_take (
        caps, gst_caps_intersect_full (*caps, named, GST_CAPS_INTERSECT_FIRST));
  return gst_caps_is_any (template);
}

/* Appends the structures of @from that have the memory and the format of @one.
 */
static void
append_matching (GstCaps *to, const GstCaps *from, const GstCaps *one)
{
  for (guint i = 0; i < gst_caps_get_size (from); i++) {
    GstStructure *s = names_cuda_memory (from, i) ==
            names_cuda_memory (one, 0) ?
        gst_structure_intersect (
            gst_caps_get_structure (from, i), gst_caps_get_structure (one, 0)) :
        NULL;

    if (s)
      gst_caps_append_structure_full (
          to, s, gst_caps_features_copy (gst_caps_get_features (from, i)));
  }
}

GstCaps *
gst_surface_caps_rank (
    GstPad *pad, const GstCaps *allowed, GstSurfaceDevice *device)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) ours = gst_caps_intersect_full (
      (GstCaps *) allowed, template, GST_CAPS_INTERSECT_FIRST);
  const GValue *formats = gst_structure_get_value (
      gst_caps_get_structure (template, 0), "format");
  guint n_formats =
      GST_VALUE_HOLDS_LIST (formats) ? gst_value_list_get_size (formats) : 1;
  gboolean on_cuda = device && device->backend == GST_SURFACE_BACKEND_CUDA;
  g_autoptr (GstCaps) peer = on_cuda ? gst_pad_peer_query_caps (pad, NULL) :
                                       gst_caps_new_empty ();
  GstCaps *ranked = gst_caps_new_empty (), *named;

  for (guint i = 0; i < n_formats; i++) {
    g_autoptr (GstCaps) plain = gst_caps_new_empty_simple ("video/x-raw");
    g_autoptr (GstCaps) cuda = NULL;
    guint position, plain_position;

    gst_caps_set_value (plain, "format",
        GST_VALUE_HOLDS_LIST (formats) ? gst_value_list_get_value (formats, i) :
                                         formats);
    cuda = with_feature (
        gst_caps_copy (plain), GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY);
    position = gst_surface_caps_find (peer, cuda);
    plain_position = gst_surface_caps_find (peer, plain);

    if (position < plain_position)
      append_matching (ranked, ours, cuda);
    append_matching (ranked, ours, plain);
    if (position > plain_position && position != G_MAXUINT)
      append_matching (ranked, ours, cuda);
  }

  named = gst_caps_ref (ranked);
  gst_surface_pad_walk (pad, keep_named_formats, &named);
  return gst_caps_merge (named, ranked);
}

void
gst_surface_structure_prefer (
    GstStructure *structure, const gchar *field, const gchar *value)
{
  if (!value)
    return;

  if (gst_structure_has_field (structure, field))
    gst_structure_fixate_field_string (structure, field, value);
  else
    gst_structure_set (structure, field, G_TYPE_STRING, value, NULL);
  gst_structure_fixate_field (structure, field);
}
