/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Everything that the releases' lists name is still there, and unchanged. */

#include "facts.h"
#include "support/runner.h"

#include <dlfcn.h>
#include <gst/surface/gstsurfacecuda.h>

/* The first format that a peer allows is taken, so their order is a fact. */
static gboolean
keeps_format_order (const GstCaps *old, const GstCaps *now)
{
  const GValue *before = gst_structure_get_value (
      gst_caps_get_structure (old, 0), "format");
  const GValue *after = gst_structure_get_value (
      gst_caps_get_structure (now, 0), "format");
  guint found = 0;

  if (!GST_VALUE_HOLDS_LIST (before) || !GST_VALUE_HOLDS_LIST (after))
    return TRUE;

  for (guint i = 0; i < gst_value_list_get_size (after) &&
       found < gst_value_list_get_size (before);
       i++)
    found += gst_value_compare (gst_value_list_get_value (before, found),
                 gst_value_list_get_value (after, i)) == GST_VALUE_EQUAL;
  return found == gst_value_list_get_size (before);
}

static gboolean
follows_from (const gchar *line, const gchar *fact)
{
  const gchar *marker = strstr (line, " caps ");
  gsize start = marker ? marker - line + strlen (" caps ") : 0;
  g_autoptr (GstCaps) old = NULL;
  g_autoptr (GstCaps) now = NULL;

  if (!marker || strncmp (line, fact, start) != 0)
    return g_str_equal (line, fact);

  old = gst_caps_from_string (line + start);
  now = gst_caps_from_string (fact + start);
  return gst_caps_is_subset (old, now) && keeps_format_order (old, now);
}

static gboolean
holds (const gchar *line, const GPtrArray *facts)
{
  for (guint i = 0; i < facts->len; i++) {
    if (follows_from (line, facts->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_built (const gchar *line)
{
  g_auto (GStrv) words = g_strsplit (ABSENT, " ", -1);

  for (guint i = 0; words[i]; i++) {
    if (strstr (line, words[i]))
      return FALSE;
  }
  return TRUE;
}

static void
assert_facts_hold (const gchar *path)
{
  g_autoptr (GPtrArray) facts = list_facts ();
  g_autofree gchar *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint n_broken = 0;

  fail_unless (g_file_get_contents (path, &text, NULL, NULL));
  lines = g_strsplit (g_strchomp (text), "\n", -1);
  fail_unless (lines[0] != NULL);

  for (guint i = 0; lines[i]; i++) {
    if (is_built (lines[i]) && !holds (lines[i], facts)) {
      g_printerr ("No longer true: %s\n", lines[i]);
      n_broken++;
    }
  }
  fail_if (n_broken > 0, "%u facts in %s no longer hold", n_broken, path);
}

GST_START_TEST (the_elements_keep_their_pads_properties_and_signals)
{
  assert_facts_hold (RELEASES_DIR "/0.1.0/elements.txt");
  assert_facts_hold (RELEASES_DIR "/0.2.0/elements.txt");
}
GST_END_TEST;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HAS_TYPE(value, type) \
  __builtin_types_compatible_p (__typeof__ (value), type)
#define FUNCTION(name, result, ...)                        \
  G_STATIC_ASSERT (HAS_TYPE (name, result (__VA_ARGS__))); \
  fail_unless (dlsym (RTLD_DEFAULT, #name), #name " is not exported")
#define STRUCTURE(type, size) \
  G_STATIC_ASSERT (sizeof (type) == (size) * sizeof (gpointer))
#define MEMBER(structure, name, type, offset)                  \
  G_STATIC_ASSERT (HAS_TYPE (((structure *) 0)->name, type) && \
      offsetof (structure, name) == (offset) * sizeof (gpointer))
/* NOLINTEND(bugprone-macro-parentheses) */

GST_START_TEST (the_library_keeps_its_name_functions_and_structures)
{
  Dl_info library;

#include "0.1.0/functions.h"

  fail_unless (
      dladdr (dlsym (RTLD_DEFAULT, "gst_surface_cuda_buffer_wrap"), &library));
  fail_unless (g_str_has_suffix (library.dli_fname, "/libgstsurface-1.0.so.0"),
      "the library is now %s", library.dli_fname);
}
GST_END_TEST;

static const TestEntry tests[] = {
  TEST_NEEDS (the_elements_keep_their_pads_properties_and_signals, "on:cpu"),
  TEST_NEEDS (the_library_keeps_its_name_functions_and_structures, "on:cpu"),
};

TEST_MAIN (tests)
