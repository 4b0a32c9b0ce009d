/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every element between stock neighbours gives what a control pipeline gives.
 * The control has identity in the subject's place, or else the element of
 * sealed.h. A new element joins with a row of subjects[] in tables.c.
 *
 * By default each subject meets every neighbour and every scenario, in
 * combinations that SURFACE_TEST_SEED chooses. SURFACE_TEST_CASES=all plays
 * every combination, and SURFACE_TEST_CASES=NUMBER the one that a failure
 * names. */

#include "play.h"
#include "sealed.h"

#ifdef WITH_EGLSTREAM
#include "eglstream/ends.h"
#endif
#ifdef WITH_GL
#include "gl/gltest.h"
#endif

#define ROUNDS 2

typedef struct
{
  const Subject *subject;
  const Neighbour *before, *after;
  const Scenario *scenario;
  guint number;
} Case;

static Case
case_at (const Subject *subject, guint number)
{
  return (Case){ subject, &befores[number / n_scenarios / n_afters],
    &afters[number / n_scenarios % n_afters], &scenarios[number % n_scenarios],
    number };
}

static Traits
traits_of (const Case *c)
{
  return c->subject->traits | c->before->traits | c->after->traits |
      c->scenario->traits;
}

static guint32
get_seed (void)
{
  const gchar *text = g_getenv ("SURFACE_TEST_SEED");

  return text ? strtoul (text, NULL, 10) : 1;
}

/* The first element in a neighbour that is not installed, or NULL. */
static gchar *
find_missing (const Neighbour *neighbour)
{
  g_autoptr (GRegex) names = g_regex_new (
      "(?:^|! )\\K[a-z][\\w-]*(?= |$)", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (names, neighbour->chain, 0, &match);
       g_match_info_matches (match); g_match_info_next (match, NULL)) {
    g_autofree gchar *name = g_match_info_fetch (match, 0);
    g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

    if (!factory)
      return g_steal_pointer (&name);
  }
  return NULL;
}

static gboolean
is_playable (const Case *c)
{
  g_autofree gchar *before = find_missing (c->before);
  g_autofree gchar *after = find_missing (c->after);

  return !before && !after &&
      !(traits_of (c) & (c->before->excludes | c->after->excludes));
}

static GString *
describe (const Case *c, const gchar *middle, const gchar *socket)
{
  g_autofree gchar *takes = g_strconcat (
      "video/x-raw,", c->subject->takes, NULL);
  g_autoptr (GString) before = g_string_new (c->before->chain);
  GString *chain = g_string_new (NULL);

  g_string_replace (before, "TEE", "first", 0);
  g_string_printf (chain, "%s ! %s ! %s", before->str, middle, c->after->chain);
  g_string_replace (chain, "TEE", "second", 0);
  g_string_replace (chain, "TAKES", takes, 0);
  g_string_replace (chain, "SOCKET", socket, 0);
  return chain;
}

/* What the caps say about the pixels. */
static gchar *
describe_frame (const Frame *frame)
{
  const GstVideoInfo *info = &frame->picture->info;
  g_autofree gchar *colorimetry = GST_VIDEO_INFO_IS_YUV (info) ?
      gst_video_colorimetry_to_string (&info->colorimetry) :
      NULL;

  return g_strdup_printf ("%s %dx%d, pixels of %d/%d, %d/%d fps %s",
      GST_VIDEO_INFO_NAME (info), info->width, info->height, info->par_n,
      info->par_d, info->fps_n, info->fps_d, colorimetry ? colorimetry : "");
}

static gchar *
compare_frames (const Frame *actual, const Frame *expected, gboolean timed)
{
  g_autofree gchar *got = describe_frame (actual);
  g_autofree gchar *wanted = describe_frame (expected);

  if (!g_str_equal (got, wanted))
    return g_strdup_printf ("is %s, and not %s", got, wanted);
  if (memcmp (actual->picture->planes[0], expected->picture->planes[0],
          actual->picture->size) != 0)
    return g_strdup ("has other pixels");
  if (timed &&
      (actual->pts != expected->pts || actual->duration != expected->duration ||
          actual->running_time != expected->running_time))
    return g_strdup_printf ("has a PTS, duration and running time of %g, %g "
                            "and %g ms, and not %g, %g and %g",
        actual->pts / 1e6, actual->duration / 1e6, actual->running_time / 1e6,
        expected->pts / 1e6, expected->duration / 1e6,
        expected->running_time / 1e6);
  return NULL;
}

static gboolean
is_among (const Frame *frame, const GArray *frames)
{
  for (guint i = 0; i < frames->len; i++) {
    g_autofree gchar *fault = compare_frames (
        frame, &g_array_index (frames, Frame, i), FALSE);

    if (!fault)
      return TRUE;
  }
  return FALSE;
}

static gchar *
compare_in_order (const GArray *actual, const GArray *expected, gboolean timed)
{
  for (guint i = 0; i < MIN (actual->len, expected->len); i++) {
    g_autofree gchar *fault = compare_frames (&g_array_index (actual, Frame, i),
        &g_array_index (expected, Frame, i), timed);

    if (fault)
      return g_strdup_printf ("frame %u %s", i, fault);
  }
  return actual->len == expected->len ?
      NULL :
      g_strdup_printf (
          "%u frames came, and not %u", actual->len, expected->len);
}

static gchar *
compare_as_sets (const GArray *actual, const GArray *some, const GArray *more)
{
  for (guint i = 0; i < actual->len; i++) {
    const Frame *frame = &g_array_index (actual, Frame, i);

    if (!is_among (frame, some) && !is_among (frame, more))
      return g_strdup_printf ("frame %u is none of the control's", i);
  }
  return actual->len > 0 ? NULL : g_strdup ("no frame came");
}

/* Whether the same frames come out in every run. Otherwise each must be one
 * that the control gives, either in steady play or around a gap. */
static gboolean
is_determined (const Case *c)
{
  Traits traits = traits_of (c);

  return !(traits & LEAKS) &&
      !(traits & CROSSES &&
          (traits & SEEKS_MIDWAY || c->after->traits & RETIMES));
}

/* Returns what is wrong, or NULL. */
static gchar *
judge (const Case *c, const gchar *takes, const gchar *chain)
{
  static const Scenario steady = { "steady" },
                        gap = { "a gap", GAPS, .gaps = 0x010 };
  const Subject *subject = c->subject;
  g_autoptr (GString) control = describe (
      c, subject->gives ? "sealed" : "identity", "");
  g_autoptr (GArray) expected = NULL;
  g_autoptr (GArray) more = NULL;
  g_autoptr (GArray) actual = NULL;
  g_autoptr (GError) error = NULL;
  guint32 seed = get_seed () * 1000;

  g_string_replace (control, " leaky=downstream", "", 0);
  expected = play (takes, control->str,
      is_determined (c) ? c->scenario : &steady, seed, &error);
  if (expected && !is_determined (c))
    more = play (takes, control->str, c->scenario->gaps ? c->scenario : &gap,
        seed, &error);
  if (error || !expected || expected->len == 0)
    return g_strconcat (
        "the control gave ", error ? error->message : "no frame", NULL);

  actual = play (takes, chain, c->scenario, seed, &error);
  if (!actual)
    return g_strdup (error->message);
  return more ?
      compare_as_sets (actual, expected, more) :
      compare_in_order (actual, expected, !(subject->traits & CROSSES));
}

static gboolean
passes (const Case *c)
{
#ifdef WITH_EGLSTREAM
  g_autoptr (SocketPath) socket =
      c->subject->traits & CROSSES ? socket_path_new () : NULL;
#else
  const gchar *socket = NULL;
#endif
  const Subject *subject = c->subject;
  const gchar *takes = c->before->takes ? c->before->takes : subject->takes;
  g_autofree gchar *middle = subject->gives ?
      g_strconcat (subject->chain, " ! video/x-raw,", subject->gives, NULL) :
      g_strdup (subject->chain);
  g_autoptr (GString) chain = describe (c, middle, socket ? socket : "");
  g_autofree gchar *fault = judge (c, takes, chain->str);

  if (fault)
    g_printerr ("%s, case %u, %s: %s\n    %s ! %s\n", subject->name, c->number,
        c->scenario->name, fault, takes, chain->str);
  return !fault;
}

static void
shuffle (guint *numbers, guint count, GRand *rand)
{
  for (guint i = 0; i < count; i++) {
    guint other = g_rand_int_range (rand, 0, (gint) i + 1);

    numbers[i] = numbers[other];
    numbers[other] = i;
  }
}

/* Marks the case's three rows, and returns how many were new. */
static guint
meet (const Case *c, GHashTable *met, gboolean mark)
{
  gconstpointer rows[] = { c->before, c->after, c->scenario };
  guint n_new = 0;

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    n_new += mark ? g_hash_table_add (met, (gpointer) rows[i]) :
                    !g_hash_table_contains (met, rows[i]);
  return n_new;
}

/* Adds random cases until every playable row is in one. */
static void
choose_round (const Subject *subject, GRand *rand, GArray *cases)
{
  guint count = n_befores * n_afters * n_scenarios;
  g_autofree guint *order = g_new0 (guint, count);
  g_autoptr (GHashTable) met = g_hash_table_new (NULL, NULL);

  shuffle (order, count, rand);
  for (guint wanted = 3; wanted > 0; wanted--) {
    for (guint i = 0; i < count; i++) {
      Case c = case_at (subject, order[i]);

      if (meet (&c, met, FALSE) >= wanted && is_playable (&c)) {
        meet (&c, met, TRUE);
        g_array_append_val (cases, c);
      }
    }
  }
}

static GArray *
choose_cases (const Subject *subject)
{
  const gchar *choice = g_getenv ("SURFACE_TEST_CASES");
  g_autoptr (GRand) rand = g_rand_new_with_seed (
      get_seed () + g_str_hash (subject->name));
  GArray *cases = g_array_new (FALSE, FALSE, sizeof (Case));

  for (guint i = 0; !choice && i < ROUNDS; i++)
    choose_round (subject, rand, cases);
  for (guint i = 0; choice && i < n_befores * n_afters * n_scenarios; i++) {
    Case c = case_at (subject, i);

    if ((g_str_equal (choice, "all") || i == strtoul (choice, NULL, 10)) &&
        is_playable (&c))
      g_array_append_val (cases, c);
  }
  return cases;
}

GST_START_TEST (matches_the_control)
{
  const Subject *subject = &subjects[__i__];
  /* Keeps the compiled kernels from one pipeline to the next. */
  G_GNUC_UNUSED g_autoptr (GstSurfaceDevice) device = test_open_device ();
  g_autoptr (GArray) cases = choose_cases (subject);
  guint n_failed = 0;

  sealed_stand_for (subject);
  for (guint i = 0; i < cases->len; i++)
    n_failed += !passes (&g_array_index (cases, Case, i));

  fail_unless (cases->len > 0);
  fail_if (n_failed > 0, "%u of %u cases failed, with seed %u", n_failed,
      cases->len, get_seed ());
}
GST_END_TEST;

GST_START_TEST (every_element_is_a_subject)
{
  GList *factories = gst_registry_get_feature_list (
      gst_registry_get (), GST_TYPE_ELEMENT_FACTORY);

  for (GList *l = factories; l; l = l->next) {
    const gchar *plugin = gst_plugin_feature_get_plugin_name (l->data);
    gboolean found = !plugin || !g_str_has_prefix (plugin, "surface") ||
        g_str_equal (plugin, "surfacev4l2"); /* needs tools/check-vivid */

    for (guint i = 0; i < n_subjects && !found; i++)
      found = strstr (subjects[i].chain, GST_OBJECT_NAME (l->data)) != NULL;
    fail_unless (
        found, "%s has no row in subjects[]", GST_OBJECT_NAME (l->data));
  }
  gst_plugin_feature_list_free (factories);
}
GST_END_TEST;

static const gchar *
probe_neighbours (void)
{
  static gchar reason[200];

  for (guint i = 0; i < n_befores + n_afters; i++) {
    g_autofree gchar *name = find_missing (
        i < n_befores ? &befores[i] : &afters[i - n_befores]);

    if (name) {
      g_snprintf (reason, sizeof reason,
          "element:%s is not installed, so its cases were left out", name);
      return reason;
    }
  }
  return NULL;
}

/* Its skip is what reports the cases that the subjects went without. */
GST_START_TEST (every_row_is_played)
{
  g_autoptr (GArray) cases = g_array_new (FALSE, FALSE, sizeof (Case));
  g_autoptr (GHashTable) met = g_hash_table_new (NULL, NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (get_seed ());

  choose_round (&subjects[0], rand, cases);
  for (guint i = 0; i < cases->len; i++)
    meet (&g_array_index (cases, Case, i), met, TRUE);
  fail_unless_equals_int (
      g_hash_table_size (met), n_befores + n_afters + n_scenarios);
}
GST_END_TEST;

int
main (int argc, char **argv)
{
  g_autoptr (GStringChunk) names = g_string_chunk_new (1000);
  g_autofree TestEntry *tests = g_new0 (TestEntry, n_subjects + 2);

  for (guint i = 0; i < n_subjects; i++) {
    g_autofree gchar *name = g_strconcat (
        subjects[i].name, "_matches_the_control", NULL);

    tests[i] = (TestEntry){ g_string_chunk_insert (names, name),
      matches_the_control, subjects[i].needs, subjects[i].probe,
      .index = (gint) i };
  }
  tests[n_subjects] = (TestEntry) TEST_NEEDS (
      every_element_is_a_subject, "on:cpu");
  tests[n_subjects + 1] = (TestEntry) TEST_PROBED (
      every_row_is_played, "on:cpu", probe_neighbours);

#ifdef WITH_GL
  test_gl_setup ();
#endif
  if (g_strcmp0 (g_getenv ("SURFACE_TEST_CASES"), "all") == 0)
    g_setenv ("CK_TIMEOUT_MULTIPLIER", "100", FALSE);
  return test_main (argc, argv, tests, n_subjects + 2);
}
