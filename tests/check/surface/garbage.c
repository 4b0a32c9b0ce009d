/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Memory that waits to be freed, for a slow driver or for work on it. */

#include "support/lazydevice.h"
#include "support/runner.h"

#include <gst/surface/device/gstsurfacegarbage.h>
#include <gst/surface/memory/gstsurfacework.h>

static GAsyncQueue *discarded;
static GMutex driver;

static void
discard (GstSurfaceDevice *device, gpointer block)
{
  g_async_queue_push (discarded, block);
  g_mutex_lock (&driver);
  g_mutex_unlock (&driver);
}

static void
discard_another_kind (GstSurfaceDevice *device, gpointer block)
{
  discard (device, block);
}

static gint
next_discarded (void)
{
  return GPOINTER_TO_INT (
      g_async_queue_timeout_pop (discarded, 20 * G_TIME_SPAN_SECOND));
}

GST_START_TEST (a_stuck_driver_makes_no_memory_pile_up)
{
  g_autoptr (GstSurfaceDevice) device = test_lazy_device_new ();
  g_autoptr (GAsyncQueue) queue = discarded = g_async_queue_new ();
  GstSurfaceGarbage *garbage = gst_surface_garbage_new (device);
  gint n_blocks = 0;

  g_mutex_lock (&driver);
  gst_surface_garbage_add (garbage, discard, GINT_TO_POINTER (-1), 8);
  fail_unless_equals_int (next_discarded (), -1);

  /* A stream with blocks of two sizes restarts again and again. */
  for (guint i = 0; i < 1000; i++) {
    const gsize size = 8 << i % 2;
    gpointer block = gst_surface_garbage_take (garbage, discard, size);

    block = block ? block : GINT_TO_POINTER (++n_blocks);
    fail_unless_equals_int (GPOINTER_TO_INT (block), 1 + i % 2);
    gst_surface_garbage_add (garbage, discard, block, size);
  }

  gst_surface_garbage_add (garbage, discard, GINT_TO_POINTER (3), 0);
  fail_if (gst_surface_garbage_take (garbage, discard, 0));
  fail_if (gst_surface_garbage_take (garbage, discard_another_kind, 8));
  fail_unless (gst_surface_garbage_is_pending (garbage));

  g_mutex_unlock (&driver);
  for (gint block = 1; block <= 3; block++)
    fail_unless_equals_int (next_discarded (), block);

  gst_surface_garbage_add (garbage, discard, GINT_TO_POINTER (4), 8);
  gst_surface_garbage_free (garbage);
  fail_unless_equals_int (g_async_queue_length (queue), 1);
}
GST_END_TEST;

static gsize last_reusable;

static void
note_reusable (GstSurfaceDevice *device, gpointer memory, gsize reusable)
{
  last_reusable = reusable;
  g_free (memory);
}

GST_START_TEST (memory_that_others_have_seen_is_not_reusable)
{
  g_autoptr (GstSurfaceDevice) device = test_lazy_device_new ();

  GST_SURFACE_DEVICE_GET_CLASS (device)->free = note_reusable;
  for (gint exports = FALSE; exports <= TRUE; exports++) {
    GstSurface *surface = gst_surface_new_linear (device, 12345);
    GstSurfaceAccess access = GST_SURFACE_ACCESS_READ |
        (exports ? GST_SURFACE_ACCESS_EXPORT : 0);
    GstSurfaceWaits waits = { 0 };
    GstSurfaceAddress address;

    fail_unless (gst_surface_access_device (
        surface, 0, &access, &address, &waits, NULL));
    gst_surface_unref (surface);
    fail_unless_equals_uint64 (last_reusable, exports ? 0 : 12345);
  }
}
GST_END_TEST;

static guint8 borrowed[64], borrowed_on_release;

static void
note_release (gpointer data)
{
  borrowed_on_release = borrowed[0];
  g_async_queue_push (data, borrowed);
}

GST_START_TEST (borrowed_memory_waits_for_work_only_to_be_released)
{
  g_autoptr (GstSurfaceDevice) device = test_lazy_device_new ();
  g_autoptr (GAsyncQueue) released = g_async_queue_new ();
  g_autoptr (GstSurface) source = gst_surface_new_linear (
      device, sizeof borrowed);
  const GstSurfacePlane from = gst_surface_get_plane (source, 0);

  gst_surface_set_constant (source, 0, 0x0707);
  fail_unless (gst_surface_prefetch (source, 0, NULL));
  for (gint releases = FALSE; releases <= TRUE; releases++) {
    const guint n_refs = GST_OBJECT_REFCOUNT_VALUE (device);
    GstSurface *surface = gst_surface_new (&(GstSurfaceParams){
        .device = device,
        .layout = gst_surface_get_layout (source),
        .device_planes = &(GstSurfaceAddress){ borrowed, 0, sizeof borrowed },
        .release = releases ? note_release : NULL,
        .release_data = released });
    const GstSurfacePlane to = gst_surface_get_plane (surface, 0);

    borrowed[0] = 0;
    fail_unless (gst_surface_plane_copy (&to, &from, NULL));
    gst_surface_unref (surface);
    if (releases) {
      g_async_queue_pop (released);
      fail_unless_equals_int (borrowed_on_release, 7);
    } else {
      fail_unless_equals_int (GST_OBJECT_REFCOUNT_VALUE (device), n_refs);
      fail_unless_equals_int (borrowed[0], 0);
    }
    fail_unless (gst_surface_device_wait_idle (device, NULL));
    fail_unless_equals_int (borrowed[0], 7);
  }
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (memory_that_others_have_seen_is_not_reusable, "on:cpu"),
  TEST_NEEDS (a_stuck_driver_makes_no_memory_pile_up, "on:cpu"),
  TEST_NEEDS (borrowed_memory_waits_for_work_only_to_be_released, "on:cpu"),
};

TEST_MAIN (tests)
