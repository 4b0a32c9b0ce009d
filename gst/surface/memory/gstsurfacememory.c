/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacememory.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/device/gstsurfacedebug.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

typedef struct
{
  GstMemory memory;
  GstSurface *surface;
  gsize base; /* where its maxsize bytes start in the host copy */
  guint planes; /* those that it overlaps */
  GWeakRef *owner; /* reference counted; or NULL */
  GAsyncQueue *spares;
  GstBuffer *parent;
} GstSurfaceMemory;

#define GST_TYPE_SURFACE_ALLOCATOR (gst_surface_allocator_get_type ())
G_DECLARE_FINAL_TYPE (GstSurfaceAllocator, gst_surface_allocator, GST,
    SURFACE_ALLOCATOR, GstAllocator)

struct _GstSurfaceAllocator
{
  GstAllocator parent;
};

G_DEFINE_TYPE (GstSurfaceAllocator, gst_surface_allocator, GST_TYPE_ALLOCATOR);

static GstAllocator *
get_allocator (void)
{
  static GstAllocator *allocator;

  if (g_once_init_enter (&allocator)) {
    GstAllocator *new = gst_object_ref_sink (
        g_object_new (GST_TYPE_SURFACE_ALLOCATOR, NULL));

    GST_OBJECT_FLAG_SET (new, GST_OBJECT_FLAG_MAY_BE_LEAKED);
    g_once_init_leave (&allocator, new);
  }
  return allocator;
}

static void
release_owner (gpointer owner)
{
  g_atomic_rc_box_release_full (owner, (GDestroyNotify) g_weak_ref_clear);
}

/* All of an element's memories share one weak reference: setting and clearing
 * one for each took a sixth of planesplit's time. */
static GWeakRef *
peek_owner (GstElement *element)
{
  GQuark quark = g_type_qname (GST_TYPE_SURFACE_ALLOCATOR);
  GWeakRef *owner = element ? g_object_get_qdata (G_OBJECT (element), quark) :
                              NULL;

  if (owner || !element)
    return owner;

  owner = g_atomic_rc_box_new0 (GWeakRef);
  g_weak_ref_init (owner, element);
  if (!g_object_replace_qdata (
          G_OBJECT (element), quark, NULL, owner, release_owner, NULL))
    release_owner (owner);
  return g_object_get_qdata (G_OBJECT (element), quark);
}

static GstSurfaceMemory *
memory_new (GstSurface *surface, gsize base, gsize size, GstMemoryFlags flags,
    GstMemory *parent, GWeakRef *owner)
{
  const GstSurfaceLayout *layout = gst_surface_get_layout (surface);
  GstSurfaceMemory *self = g_new0 (GstSurfaceMemory, 1);

  gst_memory_init (
      &self->memory, flags, get_allocator (), parent, size, 0, 0, size);
  self->surface = gst_surface_ref (surface);
  self->base = base;
  self->owner = owner ? g_atomic_rc_box_acquire (owner) : NULL;

  for (guint i = 0; i < layout->n_planes; i++) {
    const GstSurfacePlaneLayout *plane = &layout->planes[i];

    if (plane->offset < base + size &&
        base < plane->offset + gst_surface_plane_layout_extent (plane))
      self->planes |= 1u << i;
  }
  return self;
}

static gpointer
memory_map (GstMemory *memory, gsize maxsize, GstMapFlags flags)
{
  GstSurfaceMemory *self = (GstSurfaceMemory *) memory;
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) owner = NULL;
  /* A write map need not write everything, so it reads too. */
  GstSurfaceAccess access = flags & GST_MAP_WRITE ?
      GST_SURFACE_ACCESS_READWRITE | GST_SURFACE_ACCESS_EXPORT :
      GST_SURFACE_ACCESS_READ;
  guint8 *data = gst_surface_access_host (
      self->surface, self->planes, access, &error);

  if (data)
    return data + self->base;

  GST_ERROR ("could not map %p: %s", memory, error->message);
  owner = self->owner ? g_weak_ref_get (self->owner) : NULL;
  if (owner)
    GST_SURFACE_POST_ERROR (owner, error);
  return NULL;
}

static void
memory_unmap (GstMemory *memory)
{
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstSurfaceMemory *self = (GstSurfaceMemory *) memory;

  GstSurfaceMemory *shared = memory_new (self->surface, self->base,
      memory->maxsize, GST_MEMORY_FLAGS (memory) | GST_MEMORY_FLAG_READONLY,
      memory->parent ? memory->parent : memory, self->owner);

  shared->memory.offset = memory->offset + offset;
  shared->memory.size = size == -1 ? memory->size - offset : (gsize) size;
  return &shared->memory;
}

static void
gst_surface_allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  GstSurfaceMemory *self = (GstSurfaceMemory *) memory;

  if (self->spares) {
    gst_surface_recycle (self->surface);
    g_async_queue_push (self->spares, self->surface);
    g_async_queue_unref (self->spares);
  } else {
    gst_surface_unref (self->surface);
  }
  gst_clear_buffer (&self->parent);
  g_clear_pointer (&self->owner, release_owner);
  g_free (self);
}

static void
gst_surface_allocator_class_init (GstSurfaceAllocatorClass *klass)
{
  GST_ALLOCATOR_CLASS (klass)->free = gst_surface_allocator_free;
}

static void
gst_surface_allocator_init (GstSurfaceAllocator *self)
{
  self->parent.mem_type = GST_SURFACE_MEMORY_TYPE_NAME;
  self->parent.mem_map = memory_map;
  self->parent.mem_unmap = memory_unmap;
  self->parent.mem_share = memory_share;
  GST_OBJECT_FLAG_SET (self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

GstMemory *
gst_surface_memory_new (
    GstSurface *surface, GstElement *owner, GAsyncQueue *spares)
{
  GstSurfaceMemory *self = memory_new (surface, 0,
      gst_surface_get_layout (surface)->size, 0, NULL, peek_owner (owner));

  self->spares = spares ? g_async_queue_ref (spares) : NULL;
  return &self->memory;
}

GstMemory *
gst_surface_memory_new_view (GstSurface *surface, gsize offset, gsize size,
    GstBuffer *parent, GstElement *owner)
{
  GstSurfaceMemory *self = memory_new (surface, offset, size,
      GST_MEMORY_FLAG_READONLY, NULL, peek_owner (owner));

  self->parent = gst_buffer_ref (parent);
  return &self->memory;
}

GstSurface *
gst_surface_memory_peek (GstMemory *memory, gsize *offset)
{
  GstSurfaceMemory *self = (GstSurfaceMemory *) memory;

  if (memory->allocator != get_allocator ())
    return NULL;

  if (offset)
    *offset = self->base + memory->offset;
  return self->surface;
}

GstBuffer *
gst_surface_buffer_new (GstSurface *surface, GstElement *owner)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (
      buffer, gst_surface_memory_new (surface, owner, NULL));
  gst_surface_layout_add_meta (gst_surface_get_layout (surface), buffer);
  return buffer;
}
