/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "runner.h"

#include <gmodule.h>
#include <gst/surface/device/gstsurfacedevice.h>
#include <gst/surface/memory/gstsurfacekind.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 240
#define N_DONE_VARIABLE "SURFACE_TEST_N_DONE"

const gchar *test_backend;

static GstSurfaceDevice *kept_device;

gboolean
test_backend_is (const gchar *backend)
{
  return g_str_equal (test_backend, backend);
}

gchar *
test_sample_path (const gchar *name)
{
  return g_build_filename (g_getenv ("SURFACE_SAMPLES"), name, NULL);
}

static gboolean
list_has (const gchar *list, const gchar *word)
{
  g_auto (GStrv) words = g_strsplit_set (list ? list : "", ", ", -1);

  return g_strv_contains ((const gchar *const *) words, word);
}

static GstSurfaceDevice *
open_backend (GError **error)
{
  g_autoptr (GEnumClass) backends = g_type_class_ref (GST_TYPE_SURFACE_BACKEND);
  GEnumValue *value = g_enum_get_value_by_nick (backends, test_backend);

  if (!value || value->value == GST_SURFACE_BACKEND_AUTO)
    g_error ("There is no backend called %s", test_backend);
  return gst_surface_device_open (value->value, -1, error);
}

GstSurfaceDevice *
test_open_device (void)
{
  GstSurfaceDevice *device = open_backend (NULL);

  fail_unless (device != NULL);
  return device;
}

static const gchar *
probe_backend (void)
{
  static gchar reason[512];
  g_autoptr (GError) error = NULL;

  /* A context takes a while to make; without forks, one serves all tests. */
  kept_device = open_backend (&error);
  if (kept_device)
    return NULL;

  g_snprintf (
      reason, sizeof reason, "%s is missing: %s", test_backend, error->message);
  return reason;
}

static const gchar *
probe_gpu (void)
{
  g_autoptr (GstSurfaceDevice) device = open_backend (NULL);

  return device->is_gpu ? NULL :
                          "gpu is missing: this OpenCL device is a processor";
}

static const gchar *
probe_cuda_memory (void)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (
      "video/x-raw(memory:CUDAMemory)");
  const GstSurfaceKind *kind = gst_surface_kind_from_caps (caps, 0);

  return kind && kind->load () ? NULL : "cuda-memory is missing";
}

/* Drivers do not survive a fork, so the process that forks the tests must never
 * touch one. */
static gchar *
run_probe (const gchar *(*probe) (void) )
{
  gchar reason[512] = "";
  int fds[2], status;
  pid_t child;

  fflush (stdout);
  if (pipe (fds) != 0 || (child = fork ()) < 0)
    g_error ("Could not start a probe: %s", g_strerror (errno));

  if (child == 0) {
    const gchar *text = probe ();

    _exit (text && write (fds[1], text, strlen (text)) < 0);
  }

  close (fds[1]);
  if (read (fds[0], reason, sizeof reason - 1) < 0 ||
      waitpid (child, &status, 0) < 0 || status != 0)
    g_error ("A probe for backend %s crashed", test_backend);
  close (fds[0]);
  return *reason ? g_strdelimit (g_strdup (reason), "\n", ' ') : NULL;
}

static gboolean
is_forking (void)
{
  return g_strcmp0 (g_getenv ("CK_FORK"), "no") != 0;
}

static gchar *
probe_once (GHashTable *results, const gchar *(*probe) (void) )
{
  gpointer reason;

  if (!g_hash_table_lookup_extended (
          results, (gpointer) probe, NULL, &reason)) {
    reason = is_forking () ? run_probe (probe) : g_strdup (probe ());
    g_hash_table_insert (results, (gpointer) probe, reason);
  }
  return g_strdup (reason);
}

static gchar *
check_need (const gchar *need, GHashTable *probes)
{
  if (g_str_has_prefix (need, "element:")) {
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (
        strchr (need, ':') + 1);

    return factory ? NULL : g_strdup_printf ("%s is not installed", need);
  }
  if (g_str_has_prefix (need, "program:")) {
    g_autofree gchar *path = g_find_program_in_path (strchr (need, ':') + 1);

    return path ? NULL : g_strdup_printf ("%s is not installed", need);
  }
  if (g_str_equal (need, "samples")) {
    const gchar *folder = g_getenv ("SURFACE_SAMPLES");

    return folder && g_file_test (folder, G_FILE_TEST_IS_DIR) ?
        NULL :
        g_strdup ("samples are missing: SURFACE_SAMPLES names no folder");
  }
  if (g_str_equal (need, "cuda-memory"))
    return probe_once (probes, probe_cuda_memory);
  if (g_str_equal (need, "gpu-device"))
    return probe_once (probes, probe_gpu);
  if (!g_str_has_prefix (need, "on:"))
    g_error ("Unknown need '%s'", need);
  return NULL;
}

static gchar *
find_obstacle (const TestEntry *test, GHashTable *probes)
{
  g_auto (GStrv) needs = g_strsplit (test->needs ? test->needs : "", " ", -1);
  gchar *reason = probe_once (probes, probe_backend);

  for (guint i = 0; needs[i] && !reason; i++)
    reason = check_need (needs[i], probes);
  return reason || !test->probe ? reason : probe_once (probes, test->probe);
}

static gboolean
applies (const TestEntry *test)
{
  const gchar *only = test->needs ? strstr (test->needs, "on:") : NULL;

  return (!only || list_has (only + strlen ("on:"), test_backend)) &&
      _gst_check_run_test_func (test->name);
}

/* The types of the objects that the leaks tracer knows, if it is on. */
static GPtrArray *
list_live_objects (void)
{
  GList *tracers = gst_tracing_get_active_tracers ();
  GPtrArray *types = g_ptr_array_new ();

  for (GList *l = tracers; l; l = l->next) {
    g_autoptr (GstStructure) result = NULL;
    const GValue *list;

    if (!g_str_equal (G_OBJECT_TYPE_NAME (l->data), "GstLeaksTracer"))
      continue;

    g_signal_emit_by_name (l->data, "get-live-objects", &result);
    list = gst_structure_get_value (result, "live-objects-list");
    for (guint i = 0; i < gst_value_list_get_size (list); i++) {
      const GValue *object = gst_structure_get_value (
          gst_value_get_structure (gst_value_list_get_value (list, i)),
          "object");

      g_ptr_array_add (types, (gpointer) G_VALUE_TYPE_NAME (object));
    }
  }
  g_list_free_full (tracers, gst_object_unref);
  return types;
}

static void
assert_nothing_leaked (void)
{
  g_autoptr (GPtrArray) types = list_live_objects ();
  g_autofree gchar *names = NULL;

  g_ptr_array_add (types, NULL);
  names = g_strjoinv (" ", (gchar **) types->pdata);
  fail_if (*names, "leaked: %.300s", names);
}

static gboolean
run_test (const TestEntry *test)
{
  Suite *suite = suite_create (test_backend);
  TCase *tcase = tcase_create (test->name);
  SRunner *runner;
  gboolean passed;

  suite_add_tcase (suite, tcase);
  tcase_set_timeout (tcase, TIMEOUT_SECONDS);
  if (is_forking ())
    tcase_add_checked_fixture (tcase, NULL, assert_nothing_leaked);
  _tcase_add_test (
      tcase, test->func, test->name, 0, 0, test->index, test->index + 1);
  runner = srunner_create (suite);
  fflush (stdout);
  srunner_run_all (runner, CK_SILENT);

  passed = srunner_ntests_run (runner) == 1 &&
      srunner_ntests_failed (runner) == 0;
  if (!passed) {
    g_autofree TestResult **failures = srunner_failures (runner);

    fprintf (stderr, "%s:%d: %s [%s]: %s\n", tr_lfile (failures[0]),
        tr_lno (failures[0]), test->name, test_backend, tr_msg (failures[0]));
  }
  srunner_free (runner);
  return passed;
}

/* Prints the test's line, and returns whether it failed. */
static gboolean
report_test (const TestEntry *test, guint number, GHashTable *probes)
{
  g_autofree gchar *obstacle = find_obstacle (test, probes);
  g_autofree gchar *need =
      obstacle ? g_strndup (obstacle, strcspn (obstacle, " ")) : NULL;
  gboolean failed = obstacle ?
      list_has (g_getenv ("SURFACE_TEST_REQUIRE"), need) :
      !run_test (test);

  printf ("%s %u - %s [%s]", failed ? "not ok" : "ok", number, test->name,
      test_backend);
  if (obstacle)
    printf (failed ? ": required, but %s" : " # SKIP %s", obstacle);
  printf ("\n");
  fflush (stdout);
  return failed;
}

/* A test that fails leaves its pipelines running, and the next one in the same
 * process would wait for them for ever. */
static void
go_on_in_a_new_process (char **argv, guint n_done)
{
  g_autofree gchar *text = g_strdup_printf ("%u", n_done);

  execve ("/proc/self/exe", argv,
      g_environ_setenv (g_get_environ (), N_DONE_VARIABLE, text, TRUE));
  g_error ("Could not go on after a failure: %s", g_strerror (errno));
}

int
test_main (int argc, char **argv, const TestEntry *tests, guint n_tests)
{
  static const gchar *const all_backends[] = { "cpu", "opencl", "cuda", NULL };
  const gchar *const *backends;
  const gchar *done = g_getenv (N_DONE_VARIABLE);
  guint number = 0, n_done = done ? g_ascii_strtoull (done, NULL, 10) : 0;
  gboolean failed = n_done > 0;

  gst_check_init (&argc, &argv);
  backends = argc > 1 ? (const gchar *const *) argv + 1 : all_backends;

  for (; *backends; backends++) {
    g_autoptr (GHashTable) probes = g_hash_table_new_full (
        NULL, NULL, NULL, g_free);

    test_backend = *backends;
    for (guint i = 0; i < n_tests; i++) {
      if (!applies (&tests[i]) || ++number <= n_done ||
          !report_test (&tests[i], number, probes))
        continue;
      if (!is_forking ())
        go_on_in_a_new_process (argv, number);
      failed = TRUE;
    }
    gst_clear_object (&kept_device);
  }

  printf (number > 0 ? "1..%u\n" :
                       "1..%u # SKIP nothing here is for this backend\n",
      number);
  return failed;
}
