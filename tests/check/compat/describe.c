/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints a release's elements.txt. */

#include "facts.h"

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) facts = NULL;

  gst_init (&argc, &argv);
  facts = list_facts ();
  for (guint i = 0; i < facts->len; i++)
    g_print ("%s\n", (const gchar *) facts->pdata[i]);
  return facts->len == 0;
}
