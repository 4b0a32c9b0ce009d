/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One line of the report, worked out in a child process, as a driver may crash.
 */

#pragma once

#include <glib.h>

typedef struct
{
  gchar name[512], step[64];
  gboolean works, has_device;
} Trial;

/* The latest, which is shared with its child. */
extern Trial *trial;

/* Prints the line, and returns whether there is no @problem. */
gboolean report (const gchar *name, const gchar *problem);

/* Returns TRUE in a new child, which ends by calling end_trial(). The parent
 * gets FALSE once it has ended. */
gboolean begin_trial (const gchar *name);
G_GNUC_NORETURN void end_trial (const gchar *problem);
