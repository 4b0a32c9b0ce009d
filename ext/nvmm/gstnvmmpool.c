/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstnvmmpool.h"

#include <gst/surface/device/gstsurfaceerror.h>

G_DECLARE_FINAL_TYPE (GstSurfaceNvmmAllocator, gst_nvmm_allocator, GST,
    NVMM_ALLOCATOR, GstAllocator)
G_DECLARE_FINAL_TYPE (
    GstSurfaceNvmmPool, gst_nvmm_pool, GST, NVMM_POOL, GstBufferPool)

struct _GstSurfaceNvmmAllocator
{
  GstAllocator parent;
};

struct _GstSurfaceNvmmPool
{
  GstBufferPool parent;

  GstSurfaceDevice *writer;
  GWeakRef owner;
  GstAllocator *allocator;
  GstVideoInfo info;
  const gchar *route;

  /* The base class discards a buffer that comes back while a copy of it still
   * shares its memory. The view is too dear for that, and ends up here. */
  GAsyncQueue *spares;
};

G_DEFINE_TYPE (GstSurfaceNvmmAllocator, gst_nvmm_allocator, GST_TYPE_ALLOCATOR);
G_DEFINE_TYPE (GstSurfaceNvmmPool, gst_nvmm_pool, GST_TYPE_BUFFER_POOL);

static GstNvmmMemory *
memory_new (GstAllocator *allocator, GstMemory *parent, GstNvmmView *view,
    GstSurfaceDevice *writer)
{
  GstNvmmMemory *self = g_new0 (GstNvmmMemory, 1);
  gsize size = GST_NVMM_BATCH_SIZE (gst_nvmm.later);

  gst_memory_init (&self->parent, 0, allocator, parent, size, 0, 0, size);
  self->view = gst_nvmm_view_ref (view);
  self->writer = gst_object_ref (writer);
  if (!parent && view->device != writer && !gst_surface_device_is_host (writer))
    self->staging = gst_surface_new (
        &(GstSurfaceParams){ .device = writer, .layout = &view->layout });
  return self;
}

static gpointer
memory_map (GstMemory *memory, gsize size, GstMapFlags flags)
{
  return ((GstNvmmMemory *) memory)->view->batch;
}

static void
memory_unmap (GstMemory *memory)
{
}

/* A copy of the struct names the same pixels, so it must keep them from being
 * reused. */
static GstMemory *
memory_alias (GstMemory *memory, gssize offset, gssize size)
{
  GstNvmmMemory *self = (GstNvmmMemory *) memory;

  if (offset != 0 || (size != -1 && (gsize) size != memory->size))
    return NULL;
  return (GstMemory *) memory_new (memory->allocator,
      memory->parent ? memory->parent : memory, self->view, self->writer);
}

static void
gst_nvmm_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  g_autofree GstNvmmMemory *self = (GstNvmmMemory *) memory;

  if (self->spares)
    g_async_queue_push (self->spares, g_steal_pointer (&self->view));
  g_clear_pointer (&self->spares, g_async_queue_unref);
  g_clear_pointer (&self->staging, gst_surface_unref);
  g_clear_pointer (&self->view, gst_nvmm_view_unref);
  gst_object_unref (self->writer);
}

static void
gst_nvmm_allocator_class_init (GstSurfaceNvmmAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = gst_nvmm_allocator_free;
}

static void
gst_nvmm_allocator_init (GstSurfaceNvmmAllocator *self)
{
  self->parent.mem_type = GST_NVMM_MEMORY_TYPE;
  self->parent.mem_map = memory_map;
  self->parent.mem_unmap = memory_unmap;
  self->parent.mem_copy = memory_alias;
  self->parent.mem_share = memory_alias;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

static void
forget_spares (GstSurfaceNvmmPool *self)
{
  GstNvmmView *view;

  /* Memory that is still out keeps the queue alive; it should keep no more. */
  while (self->spares && (view = g_async_queue_try_pop (self->spares)))
    gst_nvmm_view_unref (view);
  g_clear_pointer (&self->spares, g_async_queue_unref);
}

static gboolean
gst_nvmm_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstSurfaceNvmmPool *self = GST_NVMM_POOL (pool);
  guint min, max;
  GstCaps *caps;

  if (!gst_buffer_pool_config_get_params (config, &caps, NULL, &min, &max) ||
      !caps || !gst_video_info_from_caps (&self->info, caps))
    return FALSE;

  gst_buffer_pool_config_set_params (
      config, caps, GST_NVMM_BATCH_SIZE (gst_nvmm.later), min, max);
  return GST_BUFFER_POOL_CLASS (gst_nvmm_pool_parent_class)
      ->set_config (pool, config);
}

static gboolean
gst_nvmm_pool_stop (GstBufferPool *pool)
{
  gboolean ok = GST_BUFFER_POOL_CLASS (gst_nvmm_pool_parent_class)->stop (pool);

  forget_spares (GST_NVMM_POOL (pool));
  return ok;
}

static gboolean
gst_nvmm_pool_start (GstBufferPool *pool)
{
  GST_NVMM_POOL (pool)->spares = g_async_queue_new_full (
      (GDestroyNotify) gst_nvmm_view_unref);
  if (GST_BUFFER_POOL_CLASS (gst_nvmm_pool_parent_class)->start (pool))
    return TRUE;

  /* The base class would keep the buffers that it did get. */
  gst_nvmm_pool_stop (pool);
  return FALSE;
}

static GstFlowReturn
gst_nvmm_pool_alloc_buffer (
    GstBufferPool *pool, GstBuffer **buffer, GstBufferPoolAcquireParams *params)
{
  GstSurfaceNvmmPool *self = GST_NVMM_POOL (pool);
  g_autoptr (GstNvmmView) view = g_async_queue_try_pop (self->spares);
  g_autoptr (GError) error = NULL;
  GstNvmmMemory *memory;

  if (!view)
    view = gst_nvmm_view_create (&self->info, self->writer, &error);
  if (!view) {
    g_autoptr (GstElement) owner = g_weak_ref_get (&self->owner);

    if (owner)
      GST_SURFACE_POST_ERROR (owner, error);
    return GST_FLOW_ERROR;
  }

  g_atomic_pointer_set (&self->route, view->route->name);
  memory = memory_new (self->allocator, NULL, view, self->writer);
  memory->spares = g_async_queue_ref (self->spares);
  *buffer = gst_buffer_new ();
  gst_buffer_append_memory (*buffer, &memory->parent);
  return GST_FLOW_OK;
}

static void
gst_nvmm_pool_finalize (GObject *object)
{
  GstSurfaceNvmmPool *self = GST_NVMM_POOL (object);

  gst_buffer_pool_set_active (&self->parent, FALSE);
  gst_object_unref (self->allocator);
  gst_object_unref (self->writer);
  g_weak_ref_clear (&self->owner);

  G_OBJECT_CLASS (gst_nvmm_pool_parent_class)->finalize (object);
}

static void
gst_nvmm_pool_class_init (GstSurfaceNvmmPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_nvmm_pool_finalize;
  pool_class->set_config = gst_nvmm_pool_set_config;
  pool_class->start = gst_nvmm_pool_start;
  pool_class->stop = gst_nvmm_pool_stop;
  pool_class->alloc_buffer = gst_nvmm_pool_alloc_buffer;
}

static void
gst_nvmm_pool_init (GstSurfaceNvmmPool *self)
{
  self->allocator = gst_object_ref_sink (
      g_object_new (gst_nvmm_allocator_get_type (), NULL));
}

GstBufferPool *
gst_nvmm_pool_new (GstSurfaceDevice *writer, GstElement *owner)
{
  GstSurfaceNvmmPool *self = g_object_new (gst_nvmm_pool_get_type (), NULL);

  self->writer = gst_object_ref (writer);
  g_weak_ref_init (&self->owner, owner);
  return gst_object_ref_sink (self);
}

const gchar *
gst_nvmm_pool_get_route (GstBufferPool *pool)
{
  return g_atomic_pointer_get (&GST_NVMM_POOL (pool)->route);
}
