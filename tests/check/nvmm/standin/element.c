/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* nvmmstandin takes the place of NVIDIA's converter and encoder. Into NVMM it
 * reuses a few surfaces. Out of NVMM it offers a pool that must not be used,
 * holds some frames, checks that they stay as they were, and then scribbles on
 * them as an element that works in place may. */

#include "standin.h"

#include <gst/base/gstbasetransform.h>

#define N_HELD 4

G_DECLARE_FINAL_TYPE (
    StandInElement, stand_in_element, STAND_IN, ELEMENT, GstBaseTransform)

struct _StandInElement
{
  GstBaseTransform parent;

  gboolean block_linear;
  GstVideoInfo info;
  gboolean from_nvmm;
  GQueue memories;
  GQueue held; /* each frame, then its pixels */
};

G_DEFINE_TYPE (StandInElement, stand_in_element, GST_TYPE_BASE_TRANSFORM);

#define CAPS "video/x-raw; video/x-raw(memory:NVMM)"

static GstCaps *
transform_caps (GstBaseTransform *trans, GstPadDirection direction,
    GstCaps *caps, GstCaps *filter)
{
  g_autoptr (GstCaps) plain = gst_caps_copy (caps);
  GstCaps *nvmm = gst_caps_copy (caps);

  gst_caps_set_features_simple (plain, NULL);
  gst_caps_set_features_simple (
      nvmm, gst_caps_features_from_string ("memory:NVMM"));
  gst_caps_append (plain, nvmm);
  return filter ?
      gst_caps_intersect_full (plain, filter, GST_CAPS_INTERSECT_FIRST) :
      g_steal_pointer (&plain);
}

static gboolean
stop (GstBaseTransform *trans)
{
  StandInElement *self = STAND_IN_ELEMENT (trans);

  g_queue_clear_full (&self->held, (GDestroyNotify) gst_buffer_unref);
  g_queue_clear_full (&self->memories, (GDestroyNotify) gst_memory_unref);
  return TRUE;
}

static gboolean
set_caps (GstBaseTransform *trans, GstCaps *in, GstCaps *out)
{
  StandInElement *self = STAND_IN_ELEMENT (trans);

  self->from_nvmm = gst_caps_features_contains (
      gst_caps_get_features (in, 0), "memory:NVMM");
  return stop (trans) && gst_video_info_from_caps (&self->info, in);
}

static gboolean
propose_allocation (GstBaseTransform *trans, GstQuery *decided, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = gst_video_buffer_pool_new ();
  StandInElement *self = STAND_IN_ELEMENT (trans);

  if (self->from_nvmm)
    gst_query_add_allocation_pool (query, pool, self->info.size, N_HELD, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

static gboolean
decide_allocation (GstBaseTransform *trans, GstQuery *query)
{
  return TRUE;
}

static void
write_pixels (StandInElement *self, GstBuffer *nvmm, GstBuffer *pixels)
{
  GstVideoFrame frame;

  if (!gst_video_frame_map (&frame, &self->info, pixels, GST_MAP_READ))
    g_error ("nvmmstandin cannot map a frame");
  stand_in_write (nvmm, &frame);
  gst_video_frame_unmap (&frame);
}

static GstBuffer *
make_filled (StandInElement *self, guint8 value)
{
  GstBuffer *pixels = gst_buffer_new_allocate (NULL, self->info.size, NULL);

  gst_buffer_memset (pixels, 0, value, self->info.size);
  return pixels;
}

static GstBuffer *
read_pixels (StandInElement *self, GstBuffer *nvmm)
{
  GstBuffer *pixels = make_filled (self, 0);
  GstVideoFrame frame;

  if (!gst_video_frame_map (&frame, &self->info, pixels, GST_MAP_WRITE))
    g_error ("nvmmstandin cannot map a frame");
  stand_in_read (nvmm, &frame);
  gst_video_frame_unmap (&frame);
  return pixels;
}

static void
release_oldest (StandInElement *self)
{
  g_autoptr (GstBuffer) nvmm = g_queue_pop_head (&self->held);
  g_autoptr (GstBuffer) before = g_queue_pop_head (&self->held);
  g_autoptr (GstBuffer) now = read_pixels (self, nvmm);
  g_autoptr (GstBuffer) scribble = make_filled (self, 0x11);
  GstMapInfo map;

  if (!gst_buffer_map (before, &map, GST_MAP_READ) ||
      gst_buffer_memcmp (now, 0, map.data, map.size) != 0)
    g_error ("A frame changed while the encoder's stand-in held it");
  gst_buffer_unmap (before, &map);
  write_pixels (self, nvmm, scribble);
}

static GstBuffer *
take_surface (StandInElement *self)
{
  GstMemory *memory = g_queue_peek_head (&self->memories);
  GstBuffer *buffer = gst_buffer_new ();

  if (memory && GST_MINI_OBJECT_REFCOUNT_VALUE (memory) == 1)
    g_queue_pop_head (&self->memories);
  else
    memory = stand_in_memory_new (&self->info, self->block_linear);
  g_queue_push_tail (&self->memories, memory);
  gst_buffer_append_memory (buffer, gst_memory_ref (memory));
  return buffer;
}

static GstFlowReturn
generate_output (GstBaseTransform *trans, GstBuffer **out)
{
  StandInElement *self = STAND_IN_ELEMENT (trans);
  g_autoptr (GstBuffer) in = g_steal_pointer (&trans->queued_buf);

  if (!in || gst_base_transform_is_passthrough (trans)) {
    *out = g_steal_pointer (&in);
    return GST_FLOW_OK;
  }

  if (self->from_nvmm) {
    GstBuffer *pixels = read_pixels (self, in);

    *out = gst_buffer_copy_deep (pixels);
    g_queue_push_tail (&self->held, gst_buffer_ref (in));
    g_queue_push_tail (&self->held, pixels);
    if (self->held.length > 2 * N_HELD)
      release_oldest (self);
  } else {
    *out = take_surface (self);
    write_pixels (self, *out, in);
  }
  gst_buffer_copy_into (*out, in, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  return GST_FLOW_OK;
}

/* Only its presence matters: without it the base class always passes through.
 */
static GstFlowReturn
transform (GstBaseTransform *trans, GstBuffer *in, GstBuffer *out)
{
  g_assert_not_reached ();
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  STAND_IN_ELEMENT (object)->block_linear = g_value_get_boolean (value);
}

static void
stand_in_element_class_init (StandInElementClass *klass)
{
  GstBaseTransformClass *trans = GST_BASE_TRANSFORM_CLASS (klass);
  GstElementClass *element = GST_ELEMENT_CLASS (klass);
  static GstStaticPadTemplate pads[] = {
    GST_STATIC_PAD_TEMPLATE (
        "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS)),
    GST_STATIC_PAD_TEMPLATE (
        "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (CAPS)),
  };

  G_OBJECT_CLASS (klass)->set_property = set_property;
  g_object_class_install_property (G_OBJECT_CLASS (klass), 1,
      g_param_spec_boolean ("bl-output", "Block-linear output",
          "Make block-linear surfaces", FALSE, G_PARAM_WRITABLE));
  gst_element_class_set_static_metadata (element, "NVMM stand-in",
      "Filter/Video", "For tests only", "The gst-surface project");
  gst_element_class_add_static_pad_template (element, &pads[0]);
  gst_element_class_add_static_pad_template (element, &pads[1]);

  trans->passthrough_on_same_caps = TRUE;
  trans->transform_caps = transform_caps;
  trans->set_caps = set_caps;
  trans->propose_allocation = propose_allocation;
  trans->decide_allocation = decide_allocation;
  trans->generate_output = generate_output;
  trans->transform = transform;
  trans->stop = stop;
}

static void
stand_in_element_init (StandInElement *self)
{
}

gboolean
stand_in_register_element (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "nvmmstandin", GST_RANK_NONE, stand_in_element_get_type ());
}
