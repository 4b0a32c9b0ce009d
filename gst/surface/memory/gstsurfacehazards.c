/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacehazards.h"

typedef struct
{
  GstSurfaceFence fence;
  gboolean writes;
} Entry;

#define ENTRY(self, i) (&g_array_index ((self)->entries, Entry, i))

void
gst_surface_hazards_add (
    GstSurfaceHazards *self, gboolean writes, const GstSurfaceFence *fence)
{
  Entry added = { *fence, writes };
  guint kept = 0;

  if (!fence->queue)
    return;
  if (!self->entries)
    self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  /* A write comes after all the others, and so stands for them. */
  for (guint i = 0; i < self->entries->len && !writes; i++) {
    const Entry *entry = ENTRY (self, i);

    if (entry->fence.queue == fence->queue && !entry->writes)
      added.fence.point = MAX (added.fence.point, entry->fence.point);
    else if (!gst_surface_fence_is_reached (&entry->fence))
      *ENTRY (self, kept++) = *entry;
  }
  g_array_set_size (self->entries, kept + 1);
  *ENTRY (self, kept) = added;
}

void
gst_surface_hazards_find (
    GstSurfaceHazards *self, gboolean writes, GstSurfaceWaits *waits)
{
  for (guint i = 0; self->entries && i < self->entries->len; i++) {
    const GstSurfaceFence *fence = &ENTRY (self, i)->fence;
    guint slot = 0;

    if (!(writes || ENTRY (self, i)->writes) ||
        gst_surface_fence_is_reached (fence))
      continue;

    while (slot < waits->length && waits->fences[slot].queue != fence->queue)
      slot++;
    if (slot < waits->length)
      waits->fences[slot].point = MAX (waits->fences[slot].point, fence->point);
    else if (slot < G_N_ELEMENTS (waits->fences))
      waits->fences[waits->length++] = *fence;
    else
      gst_surface_fence_wait (fence, NULL);
  }
}

gboolean
gst_surface_hazards_pop (GstSurfaceHazards *self, GstSurfaceFence *fence)
{
  if (!self->entries || self->entries->len == 0) {
    g_clear_pointer (&self->entries, g_array_unref);
    return FALSE;
  }

  *fence = ENTRY (self, self->entries->len - 1)->fence;
  g_array_set_size (self->entries, self->entries->len - 1);
  return TRUE;
}

gboolean
gst_surface_waits_apply (
    const GstSurfaceWaits *self, GstSurfaceQueue *queue, GError **error)
{
  for (guint i = 0; i < self->length; i++) {
    if (!(queue ? gst_surface_queue_order (queue, &self->fences[i], error) :
                  gst_surface_fence_wait (&self->fences[i], error)))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_surface_waits_are_open_ended (const GstSurfaceWaits *self)
{
  for (guint i = 0; i < self->length; i++) {
    if (gst_surface_fence_is_open_ended (&self->fences[i]) &&
        !gst_surface_fence_poll (&self->fences[i]))
      return TRUE;
  }
  return FALSE;
}
