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

static GstCaps *
with_feature (GstCaps *caps, const gchar *feature)
{
  if (!gst_caps_is_any (caps)) {
    caps = gst_caps_make_writable (caps);
    gst_caps_set_features_simple (
        caps, gst_caps_features_from_string (feature));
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
      with_feature (
          gst_caps_copy (caps), GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY),
      with_feature (
          gst_caps_copy (caps), GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY));

  return gst_caps_intersect_full (both, template, GST_CAPS_INTERSECT_FIRST);
}

/* The index of the first structure in @peer that takes the one in @ours. */
static guint
find_position (const GstCaps *peer, const GstCaps *ours)
{
  for (guint i = 0; i < gst_caps_get_size (peer); i++) {
    if (names_cuda_memory (peer, i) == names_cuda_memory (ours, 0) &&
        gst_structure_can_intersect (
            gst_caps_get_structure (peer, i), gst_caps_get_structure (ours, 0)))
      return i;
  }
  return G_MAXUINT;
}

/* Some elements, videocrop for one, list the formats that they can process and
 * then take video/x-raw(ANY) in any format, only to refuse it later. A caps
 * query cannot tell the two apart, so this narrows @caps to what the templates
 * name, looking past queues, tees and capsfilters. */
static void
keep_named_formats (GstPad *srcpad, GstCaps **caps)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);
  g_autoptr (GstCaps) template = peer ? gst_pad_get_pad_template_caps (peer) :
                                        NULL;

  if (template && gst_caps_is_any (template)) {
    g_autoptr (GstIterator) links = gst_pad_iterate_internal_links (peer);
    g_auto (GValue) link = G_VALUE_INIT;

    while (links && gst_iterator_next (links, &link) == GST_ITERATOR_OK)
      keep_named_formats (g_value_get_object (&link), caps);
  } else if (template) {
    g_autoptr (GstCaps) named = gst_caps_new_empty ();

    for (guint i = 0; i < gst_caps_get_size (template); i++) {
      if (!gst_caps_features_is_any (gst_caps_get_features (template, i)))
        gst_caps_append (named, gst_caps_copy_nth (template, i));
    }
    if (gst_caps_can_intersect (*caps, named))
      gst_caps_take (caps,
          gst_caps_intersect_full (*caps, named, GST_CAPS_INTERSECT_FIRST));
  }
}

GstCaps *
gst_surface_caps_rank (
    GstPad *pad, const GstCaps *allowed, GstSurfaceDevice *device)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);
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
    GstCaps *first, *second;
    guint cuda_position;

    gst_caps_set_value (plain, "format",
        GST_VALUE_HOLDS_LIST (formats) ? gst_value_list_get_value (formats, i) :
                                         formats);
    cuda = with_feature (
        gst_caps_copy (plain), GST_SURFACE_CAPS_FEATURE_CUDA_MEMORY);
    cuda_position = find_position (peer, cuda);
    first = cuda_position < find_position (peer, plain) ? cuda : plain;
    second = first == cuda ? plain : cuda;

    gst_caps_append (ranked,
        gst_caps_intersect_full (
            (GstCaps *) allowed, first, GST_CAPS_INTERSECT_FIRST));
    if (cuda_position != G_MAXUINT)
      gst_caps_append (ranked,
          gst_caps_intersect_full (
              (GstCaps *) allowed, second, GST_CAPS_INTERSECT_FIRST));
  }

  named = gst_caps_ref (ranked);
  keep_named_formats (pad, &named);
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
