/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamslots.h"

guint
gst_egl_stream_slots_find (const GstEglStreamSlots *self, GstSurface *surface)
{
  guint slot = 0;

  while (slot < self->n_slots && self->surfaces[slot] != surface)
    slot++;
  return slot;
}

void
gst_egl_stream_slots_lend (GstEglStreamSlots *self, guint slot,
    GstEglStreamLoan *loan, GstEglStreamTransport transport)
{
  if (slot == self->n_slots)
    self->surfaces[self->n_slots++] = gst_surface_ref (
        gst_egl_stream_loan_get_surface (loan, transport));
  self->loans[slot] = g_atomic_rc_box_acquire (loan);
  self->n_lent++;
}

void
gst_egl_stream_slots_return (
    GstEglStreamSlots *self, guint slot, GstEglStreamTransport transport)
{
  g_atomic_int_set (&self->loans[slot]->returned_by, transport);
  g_clear_pointer (&self->loans[slot], gst_egl_stream_loan_unref);
  self->n_lent--;
}

void
gst_egl_stream_slots_clear (GstEglStreamSlots *self)
{
  for (guint i = 0; i < self->n_slots; i++) {
    g_clear_pointer (&self->loans[i], gst_egl_stream_loan_unref);
    gst_surface_unref (self->surfaces[i]);
  }
  self->n_slots = self->n_lent = 0;
}
