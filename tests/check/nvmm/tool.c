/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What gst-surface-info says of NVMM, with the stand-in loaded into it. */

#include "support/runner.h"

#define SELF_TEST "--self-test --converter=nvmmstandin --codec=identity"

static void
expect (const gchar *arguments, const gchar *failing, gboolean succeeds,
    const gchar *const *parts)
{
  /* Without a GPU the stand-in has no CUDA route. */
  g_autofree gchar *command = g_strdup_printf (
      "env CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=/nonexistent "
      "STAND_IN_FAILING=%s '" INFO_TOOL "' --gst-plugin-load='" STAND_IN_PLUGIN
      "' %s",
      failing, arguments);
  g_autofree gchar *out = NULL;
  gint status;

  fail_unless (g_spawn_command_line_sync (command, &out, NULL, &status, NULL));
  fail_unless ((status == 0) == succeeds, "%.3000s", out);
  for (; *parts; parts++)
    fail_unless (strstr (out, *parts), "'%s' is not in %.3000s", *parts, out);
}

GST_START_TEST (the_tool_names_the_route)
{
  expect ("", "", TRUE,
      (const gchar *[]){
          "yes  memory:NVMM, backend=cpu, by cpu-mapping", NULL });
}
GST_END_TEST;

GST_START_TEST (the_self_test_reports_each_job)
{
  expect (SELF_TEST, "", TRUE,
      (const gchar *[]){ "JetPack 7's ABI", "yes    write I420, by cpu-mapping",
          "yes    read pitch-linear NV12", "yes    encode GRAY16 as NV24",
          "The self-test passed", NULL });
}
GST_END_TEST;

GST_START_TEST (the_self_test_sees_wrong_pixels)
{
  expect (SELF_TEST, "coherence", FALSE,
      (const gchar *[]){ "no     write NV24", "no     encode GRAY16 as NV12",
          "Frame 0, plane 0, row 0, byte 0 is 221, not 16", "FAILED", NULL });
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (the_tool_names_the_route, "on:cpu"),
  TEST_NEEDS (the_self_test_reports_each_job, "on:cpu"),
  TEST_NEEDS (the_self_test_sees_wrong_pixels, "on:cpu"),
};

TEST_MAIN (tests)
