/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "common.h"

void
register_stand_in (void)
{
  g_autoptr (GstElementFactory) factory = NULL;

  stand_in_register_element (NULL);
  factory = gst_element_factory_find ("nvmmstandin");
  GST_OBJECT_FLAG_SET (factory, GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

void
board_begin (StandInSetup setup)
{
#ifdef HAVE_NVMM_CUDA
  g_autoptr (GstSurfaceDevice) gpu = NULL;

  if (test_backend_is ("cuda"))
    setup.gpu = gpu = test_open_device ();
#endif
  register_stand_in ();
  stand_in_set_up (&setup);
}

void
board_end (void)
{
  /* A device's thread may let go a moment later. */
  for (guint i = 0; i < 10000 && stand_in_count ().live > 0; i++)
    g_usleep (1000);
  fail_unless (stand_in_count ().live == 0, "%d surfaces and mappings leaked",
      stand_in_count ().live);
  stand_in_set_up (&(StandInSetup){ 0 });
}

guint
board_list (StandInBoard *boards)
{
  guint n = 0;

  boards[n++] = STAND_IN_ORIN;
  if (LATER_ABI)
    boards[n++] = STAND_IN_THOR;
  if (test_backend_is ("cuda"))
    boards[n++] = STAND_IN_DESKTOP;
  return n;
}

const gchar *
board_route (StandInBoard board)
{
  static const gchar *const routes[] = { "egl-image", "cuda-buffer",
    "cuda-pointer" };

  return test_backend_is ("cuda") ? routes[board] : "cpu-mapping";
}

void
assert_route (GstHarness *h, const gchar *route)
{
  g_autofree gchar *actual = NULL;

  g_object_get (test_child (h->element, "x"), "memory-route", &actual, NULL);
  fail_unless (g_strcmp0 (actual, route) == 0, "the route is %s, not %s",
      GST_STR_NULL (actual), GST_STR_NULL (route));
}

void
assert_flows (GstHarness *h, GstFlowReturn ret)
{
  test_expect_no_message (h->element, GST_MESSAGE_ERROR);
  fail_unless (ret == GST_FLOW_OK, "the flow is %s", gst_flow_get_name (ret));
}

void
assert_passes (GstHarness *h, GstVideoFormat format, guint seed)
{
  g_autoptr (TestPicture) in = test_picture_new_random (format, 131, 37, seed);
  g_autoptr (TestPicture) out = NULL;

  assert_flows (h, test_harness_push (h, in, NULL));
  out = test_harness_pull (h);
  test_assert_pictures_equal (out, in);
}
