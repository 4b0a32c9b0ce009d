/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacepool.h"
#include "gstsurfacekind.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include "gstsurfacememory.h"
#include <gst/surface/device/gstsurfacedebug.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

struct _GstSurfacePool
{
  GstBufferPool parent;

  GstSurfaceDevice *device;
  GWeakRef owner;
  guint pitch_align;
  gboolean one_pitch, unpadded, fixed_layout;
  GstSurfaceNewFunc new_surface;

  GstSurfaceLayout layout;
  GstVideoAlignment padding;
  gboolean add_meta;

  /* The base class discards a buffer that comes back while a copy of it still
   * shares its memory. The surface is too dear for that, and ends up here. */
  GAsyncQueue *spares;
};

G_DEFINE_TYPE (GstSurfacePool, gst_surface_pool, GST_TYPE_BUFFER_POOL);

static const gchar **
gst_surface_pool_get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META,
    GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT, NULL };

  return options;
}

static gboolean
lay_out_video (
    GstSurfacePool *self, GstStructure *config, GstCaps *caps, guint size)
{
  GstSurfaceLayoutRules rules = {
    .pitch_align = self->pitch_align ? self->pitch_align :
                                       self->device->pitch_align,
    .one_pitch = self->one_pitch,
  };
  gboolean aligned;
  GstVideoInfo info;

  if (!caps || !gst_video_info_from_caps (&info, caps) ||
      !gst_surface_layout_check (&info, NULL)) {
    GST_WARNING_OBJECT (
        self, "no caps of plain video in %" GST_PTR_FORMAT, config);
    return FALSE;
  }

  self->add_meta = gst_buffer_pool_config_has_option (
      config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  aligned = self->add_meta &&
      gst_buffer_pool_config_has_option (
          config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT) &&
      gst_buffer_pool_config_get_video_alignment (config, &rules.padding);
  if (aligned || (self->add_meta && !self->unpadded)) {
    gst_surface_layout_init_with_rules (&self->layout, &info, &rules);
  } else {
    gst_surface_layout_init (&self->layout, &info);
    gst_surface_layout_add_field_chroma (&self->layout, &info);
  }
  self->padding = rules.padding;

  /* With a meta the size is ours to choose, unless more than a frame is asked
   * for. */
  if (size > info.size)
    self->layout.size = MAX (self->layout.size, size);
  return TRUE;
}

static gboolean
gst_surface_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstSurfacePool *self = GST_SURFACE_POOL (pool);
  guint size, min, max;
  GstCaps *caps;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min, &max) ||
      (!self->fixed_layout && !lay_out_video (self, config, caps, size)))
    return FALSE;
  if (self->layout.size > G_MAXUINT) {
    GST_WARNING_OBJECT (
        self, "frames of %zu bytes are too big", self->layout.size);
    return FALSE;
  }

  gst_buffer_pool_config_set_params (config, caps, self->layout.size, min, max);
  return GST_BUFFER_POOL_CLASS (gst_surface_pool_parent_class)
      ->set_config (pool, config);
}

static GstSurface *
make_surface (GstSurfacePool *self, GstElement *owner)
{
  g_autoptr (GError) error = NULL;
  GstSurface *surface = g_async_queue_try_pop (self->spares);

  if (surface)
    return surface;
  if (!self->new_surface)
    return gst_surface_new (
        &(GstSurfaceParams){ .device = self->device, .layout = &self->layout });

  surface = self->new_surface (self->device, &self->layout, &error);
  if (!surface && owner)
    GST_SURFACE_POST_ERROR (owner, error);
  return surface;
}

static GstFlowReturn
gst_surface_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstSurfacePool *self = GST_SURFACE_POOL (pool);
  g_autoptr (GstElement) owner = g_weak_ref_get (&self->owner);
  g_autoptr (GstSurface) surface = make_surface (self, owner);

  if (!surface)
    return GST_FLOW_ERROR;

  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (
      *buffer, gst_surface_memory_new (surface, owner, self->spares));
  if (self->add_meta)
    gst_surface_layout_add_meta (&self->layout, *buffer)->alignment =
        self->padding;
  return GST_FLOW_OK;
}

static GstFlowReturn
gst_surface_pool_acquire_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstFlowReturn ret = GST_BUFFER_POOL_CLASS (gst_surface_pool_parent_class)
                          ->acquire_buffer (pool, buffer, params);

  if (ret == GST_FLOW_OK)
    gst_surface_recycle (
        gst_surface_memory_peek (gst_buffer_peek_memory (*buffer, 0), NULL));
  return ret;
}

static gboolean
gst_surface_pool_start (GstBufferPool *pool)
{
  GstSurfacePool *self = GST_SURFACE_POOL (pool);

  if (!self->spares)
    self->spares = g_async_queue_new_full ((GDestroyNotify) gst_surface_unref);
  return GST_BUFFER_POOL_CLASS (gst_surface_pool_parent_class)->start (pool);
}

static gboolean
gst_surface_pool_stop (GstBufferPool *pool)
{
  GstSurfacePool *self = GST_SURFACE_POOL (pool);
  gboolean ok =
      GST_BUFFER_POOL_CLASS (gst_surface_pool_parent_class)->stop (pool);
  GstSurface *surface;

  /* Memory that is still out keeps the queue alive; it should keep no more. */
  while (self->spares && (surface = g_async_queue_try_pop (self->spares)))
    gst_surface_unref (surface);
  g_clear_pointer (&self->spares, g_async_queue_unref);
  return ok;
}

static void
gst_surface_pool_finalize (GObject *object)
{
  GstSurfacePool *self = GST_SURFACE_POOL (object);

  gst_buffer_pool_set_active (&self->parent, FALSE);
  g_clear_pointer (&self->spares, g_async_queue_unref);
  gst_object_unref (self->device);
  g_weak_ref_clear (&self->owner);

  G_OBJECT_CLASS (gst_surface_pool_parent_class)->finalize (object);
}

static void
gst_surface_pool_class_init (GstSurfacePoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_surface_pool_finalize;
  pool_class->get_options = gst_surface_pool_get_options;
  pool_class->set_config = gst_surface_pool_set_config;
  pool_class->start = gst_surface_pool_start;
  pool_class->stop = gst_surface_pool_stop;
  pool_class->alloc_buffer = gst_surface_pool_alloc_buffer;
  pool_class->acquire_buffer = gst_surface_pool_acquire_buffer;
}

static void
gst_surface_pool_init (GstSurfacePool *self)
{
}

GstBufferPool *
gst_surface_pool_new (const GstSurfacePoolParams *params)
{
  GstSurfacePool *self = g_object_new (GST_TYPE_SURFACE_POOL, NULL);

  self->device = gst_object_ref (params->device);
  g_weak_ref_init (&self->owner, params->owner);
  self->pitch_align = params->pitch_align;
  self->one_pitch = params->one_pitch;
  self->unpadded = params->unpadded;
  self->fixed_layout = params->layout != NULL;
  if (params->layout)
    self->layout = *params->layout;
  self->new_surface = params->new_surface;
  return gst_object_ref_sink (self);
}

GstSurfaceDevice *
gst_surface_pool_get_device (GstSurfacePool *self)
{
  return self->device;
}

const GstSurfaceLayout *
gst_surface_pool_get_layout (GstSurfacePool *self)
{
  return &self->layout;
}

void
gst_surface_pool_pad_rows (GstSurfacePool *self, guint pitch_align)
{
  self->unpadded = FALSE;
  if (pitch_align)
    self->pitch_align = pitch_align;
}

gboolean
gst_surface_pool_propose (
    const GstSurfacePoolParams *params, guint min_buffers, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  gboolean need_pool;
  GstVideoInfo info;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (!caps || !gst_video_info_from_caps (&info, caps))
    return FALSE;

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (need_pool && params && !gst_surface_kind_from_caps (caps, 0)) {
    GstStructure *config;

    pool = gst_surface_pool_new (params);
    config = gst_buffer_pool_get_config (pool);
    gst_buffer_pool_config_set_params (config, caps, info.size, min_buffers, 0);
    if (!gst_buffer_pool_set_config (pool, config))
      return FALSE;
  }
  gst_query_add_allocation_pool (query, pool, info.size, min_buffers, 0);
  return TRUE;
}
