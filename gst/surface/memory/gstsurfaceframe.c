/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceframe.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include "gstsurfacememory.h"

GstSurfacePlane
gst_surface_get_plane (GstSurface *surface, guint index)
{
  const GstSurfacePlaneLayout *layout =
      &gst_surface_get_layout (surface)->planes[index];

  return (GstSurfacePlane){
    .surface = surface,
    .index = index,
    .pitch = layout->pitch,
    .row_bytes = layout->row_bytes,
    .rows = layout->rows,
  };
}

GstSurfacePlane
gst_surface_plane_crop (
    const GstSurfacePlane *plane, gsize x, guint y, gsize row_bytes, guint rows)
{
  return (GstSurfacePlane){ plane->surface, plane->index, plane->x + x,
    plane->y + y, plane->surface ? NULL : plane->data + y * plane->pitch + x,
    plane->pitch, row_bytes, rows };
}

static gboolean
open_plane (
    GstSurfaceFrame *frame, guint index, GstMapFlags flags, GError **error)
{
  GstSurfacePlaneLayout area = frame->layout.planes[index];
  GstSurfacePlane *plane = &frame->planes[index];
  GstMapInfo *map = &frame->maps[index];
  g_autoptr (GstMemory) memory = NULL;
  GstSurface *surface = NULL;
  guint first, n_memories;
  gsize skip, base;

  *plane = (GstSurfacePlane){
    .pitch = area.pitch, .row_bytes = area.row_bytes, .rows = area.rows
  };
  gst_buffer_find_memory (frame->buffer, area.offset,
      gst_surface_plane_layout_extent (&area), &first, &n_memories, &skip);

  if (n_memories == 1)
    surface = gst_surface_memory_peek (
        gst_buffer_peek_memory (frame->buffer, first), &base);
  if (surface) {
    area.offset = base + skip;
    if (gst_surface_layout_locate (gst_surface_get_layout (surface), &area,
            &plane->index, &plane->x, &plane->y)) {
      plane->surface = surface;
      return TRUE;
    }
  }

  /* Not gst_buffer_map_range(): it would put a merged copy in the buffer, and
   * so stop its pool from recycling it. */
  memory = gst_buffer_get_memory_range (
      frame->buffer, first, (gint) n_memories);
  if (!memory || ((flags & GST_MAP_WRITE) && n_memories > 1) ||
      !gst_memory_map (memory, map, flags)) {
    *map = (GstMapInfo) GST_MAP_INFO_INIT;
    return GST_SURFACE_FAIL (error, RESOURCE, FAILED,
        "Could not map plane %u of a frame in %s", index,
        gst_buffer_peek_memory (frame->buffer, first)->allocator->mem_type);
  }

  memory = NULL; /* the map has it until the frame is closed */
  plane->data = map->data + skip;
  return TRUE;
}

gboolean
gst_surface_frame_open_imported (GstSurfaceFrame *frame, GstBuffer *buffer,
    const GstSurfaceKind *kind, GstSurface *surface)
{
  *frame =
      (GstSurfaceFrame){ .buffer = buffer, .kind = kind, .imported = surface };
  if (!surface)
    return FALSE;

  frame->layout = *gst_surface_get_layout (frame->imported);
  for (guint i = 0; i < frame->layout.n_planes; i++)
    frame->planes[i] = gst_surface_get_plane (frame->imported, i);
  return TRUE;
}

static gboolean
open_planes (GstSurfaceFrame *frame, const GstVideoInfo *info, guint pitch,
    GstMapFlags flags, GError **error)
{
  if (!gst_surface_layout_init_from_buffer (
          &frame->layout, info, frame->buffer, pitch, error))
    return FALSE;

  for (guint i = 0; i < frame->layout.n_planes; i++) {
    if (!open_plane (frame, i, flags, error))
      return FALSE;
  }

  if (flags == GST_MAP_WRITE && frame->planes[0].surface &&
      gst_surface_layout_is_equal (
          &frame->layout, gst_surface_get_layout (frame->planes[0].surface)))
    return gst_surface_clear_padding (frame->planes[0].surface, error);
  return TRUE;
}

gboolean
gst_surface_frame_open (GstSurfaceFrame *frame, GstBuffer *buffer,
    const GstVideoInfo *info, guint pitch, GstMapFlags flags, GError **error)
{
  const GstSurfaceImport *import = gst_surface_kind_import (buffer);

  *frame = (GstSurfaceFrame){ .buffer = buffer };
  if (import ? !gst_surface_frame_open_imported (frame, buffer, import->kind,
                   import->kind->open (import, buffer, info, flags, error)) :
               !open_planes (frame, info, pitch, flags, error))
    return FALSE;

  for (guint i = 1; i < frame->layout.n_planes; i++)
    frame->planes[i].rows -= frame->layout.field_chroma;
  return TRUE;
}

gboolean
gst_surface_frame_open_rows (GstSurfaceFrame *frame, GstBuffer *buffer,
    const GstSurfacePlaneLayout *rows, const gchar *source, GError **error)
{
  *frame = (GstSurfaceFrame){ buffer, { .n_planes = 1, .planes = { *rows } } };
  return gst_surface_layout_fits (
             &frame->layout, gst_buffer_get_size (buffer), source, error) &&
      open_plane (frame, 0, GST_MAP_READ, error);
}

void
gst_surface_frame_select (
    GstSurfaceFrame *frame, gsize x, guint y, gsize row_bytes, guint rows)
{
  const GstSurfacePlaneLayout all = frame->layout.planes[0];

  frame->planes[0] = gst_surface_plane_crop (
      &frame->planes[0], x, y, row_bytes, rows);
  frame->layout = (GstSurfaceLayout){ .n_planes = 1,
    .planes = {
        { all.offset + y * all.pitch + x, all.pitch, row_bytes, rows } } };
}

void
gst_surface_frame_add_field_chroma (GstSurfaceFrame *frame)
{
  for (guint i = 1; i < frame->layout.n_planes; i++)
    frame->planes[i].rows = frame->layout.planes[i].rows;
}

gboolean
gst_surface_frame_publish (GstSurfaceFrame *frame, GError **error)
{
  if (frame->imported)
    return frame->kind->publish (frame->imported, frame->buffer, error);

  for (guint i = 0; i < frame->layout.n_planes; i++) {
    GstSurface *surface = frame->planes[i].surface;

    if (surface && !gst_surface_publish (surface, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_surface_frame_close (GstSurfaceFrame *frame)
{
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    GstMemory *memory = frame->maps[i].memory;

    if (memory) {
      gst_memory_unmap (memory, &frame->maps[i]);
      gst_memory_unref (memory);
      frame->maps[i].memory = NULL;
    }
  }
  g_clear_pointer (&frame->imported, gst_surface_unref);
  gst_clear_buffer (&frame->staged);
}

typedef struct
{
  GstBuffer *parent;
  GstMapInfo map;
} HostView;

static void
host_view_free (gpointer data)
{
  HostView *view = data;
  GstMemory *memory = view->map.memory;

  gst_memory_unmap (memory, &view->map);
  gst_memory_unref (memory);
  gst_buffer_unref (view->parent);
  g_free (view);
}

GstMemory *
gst_surface_frame_view_plane (
    const GstSurfaceFrame *frame, guint index, GstElement *owner)
{
  const GstSurfacePlane *plane = &frame->planes[index];
  gsize size = gst_surface_plane_layout_extent (&frame->layout.planes[index]);
  gsize whole_rows = plane->pitch * plane->rows;
  const GstMapInfo *map = &frame->maps[index];
  HostView *view;
  gsize offset;

  g_return_val_if_fail (frame->staged == NULL, NULL);

  /* Consumers may expect the last row's padding too: give it where it exists.
   */
  if (plane->surface) {
    const GstSurfaceLayout *layout = gst_surface_get_layout (plane->surface);

    offset = layout->planes[plane->index].offset + plane->y * plane->pitch +
        plane->x;
    return gst_surface_memory_new_view (plane->surface, offset,
        MIN (whole_rows, layout->size - offset), frame->buffer, owner);
  }

  view = g_new (HostView, 1);
  if (!gst_memory_map (map->memory, &view->map, GST_MAP_READ)) {
    g_free (view);
    return NULL;
  }
  gst_memory_ref (map->memory);
  view->parent = gst_buffer_ref (frame->buffer);

  offset = plane->data - map->data;
  size = MAX (size, MIN (whole_rows, map->size - offset));
  return gst_memory_new_wrapped (GST_MEMORY_FLAG_READONLY,
      view->map.data + offset, size, 0, size, view, host_view_free);
}

GstSurfaceDevice *
gst_surface_buffer_find_device (GstBuffer *buffer)
{
  const GstSurfaceImport *import = gst_surface_kind_import (buffer);
  GstSurface *surface;

  if (import && !gst_surface_device_is_host (import->device))
    return gst_object_ref (import->device);
  if (gst_buffer_n_memory (buffer) == 0)
    return NULL;

  surface = gst_surface_memory_peek (gst_buffer_peek_memory (buffer, 0), NULL);
  return surface && gst_surface_is_on_device (surface, 0) ?
      gst_object_ref (gst_surface_get_device (surface)) :
      NULL;
}
