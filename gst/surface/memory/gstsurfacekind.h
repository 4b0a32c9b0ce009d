/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Memory kinds: other libraries' memory, which has a caps feature of its own
 * and which kernels use in place. Plain memory is no kind, but NULL. */

#pragma once

#include "gstsurface.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceKind GstSurfaceKind;

/* What holds for a memory as long as it lives. */
typedef struct
{
  const GstSurfaceKind *kind;
  GstSurfaceDevice *device;
  gpointer data; /* the kind's own, such as a registration with a driver */
  GDestroyNotify free_data;
} GstSurfaceImport;

struct _GstSurfaceKind
{
  const gchar *feature;
  const gchar *formats; /* as in "{ NV12, RGBA }" */
  GstSurfaceBackend backend; /* that can give it; AUTO for any */
  const gchar *needs; /* what giving it takes, for messages */

  /* Whether @memory is of this kind. It must not load anything. */
  gboolean (*has_memory) (GstMemory *memory);
  /* Whether its library is there. The methods below need that. */
  gboolean (*load) (void);

  /* Optional: the GstContext by which its elements share a device, the device
   * of one, and one for a device. Either may be NULL. */
  const gchar *context_type;
  GstSurfaceDevice *(*device_from_context) (const GstContext *context);
  GstContext *(*context_new) (GstSurfaceDevice *device);

  /* Fills in @import, once for each memory; FALSE has it mapped instead. */
  gboolean (*import) (GstMemory *memory, GstSurfaceImport *import);
  /* A surface in the memory of @buffer, for one frame. One for reading keeps
   * the buffer alive; after writing, call publish(). */
  GstSurface *(*open) (const GstSurfaceImport *import, GstBuffer *buffer,
      const GstVideoInfo *info, GstMapFlags flags, GError **error);
  gboolean (*publish) (GstSurface *surface, GstBuffer *buffer, GError **error);

  /* Optional, where only the caps tell its buffers from plain ones: a surface
   * for reading any of them, on @reader if that can be. Names the route taken.
   */
  GstSurface *(*read) (GstBuffer *buffer, const GstVideoInfo *info,
      GstSurfaceDevice *reader, const gchar **route, GError **error);

  /* Optional: such memory around all of @surface, which is that of @buffer, or
   * NULL if that cannot be. It can for planes of one pitch, a multiple of
   * export_align. */
  GstBuffer *(*export) (
      GstSurface *surface, GstBuffer *buffer, const GstVideoInfo *info);
  guint export_align;

  /* @offered if it allocates on @device, else a new pool that does, or NULL. */
  GstBufferPool *(*get_pool) (
      GstSurfaceDevice *device, GstBufferPool *offered, GstElement *owner);
  /* Optional: adds what such a pool needs to its configuration. */
  void (*configure_pool) (GstBufferPool *pool, GstStructure *config);
  /* Optional: names the way by which kernels reach an active pool's memory. */
  const gchar *(*get_route) (GstBufferPool *pool);
};

/* Those of this build, then NULL. The table is linked in beside the backends.
 */
extern const GstSurfaceKind *const gst_surface_kinds[];

/* The kind that structure @index of @caps names, if it has one. */
const GstSurfaceKind *gst_surface_kind_from_caps (
    const GstCaps *caps, guint index);

static inline gboolean
gst_surface_kind_suits (const GstSurfaceKind *kind, GstSurfaceBackend backend)
{
  return !kind || kind->backend == GST_SURFACE_BACKEND_AUTO ||
      kind->backend == backend;
}

/* The import of @buffer's one memory, which owns it, or NULL. */
const GstSurfaceImport *gst_surface_kind_import (GstBuffer *buffer);

G_END_DECLS
