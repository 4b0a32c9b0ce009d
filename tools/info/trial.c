/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "trial.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

Trial *trial;

gboolean
report (const gchar *name, const gchar *problem)
{
  g_print ("%-4s %s%s%s\n", problem ? "no" : "yes", name,
      problem ? "\n       " : "", problem ? problem : "");
  return problem == NULL;
}

gboolean
begin_trial (const gchar *name)
{
  int status = 0;
  pid_t child;

  if (!trial)
    trial = mmap (NULL, sizeof *trial, PROT_READ | PROT_WRITE,
        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  memset (trial, 0, sizeof *trial);
  g_strlcpy (trial->name, name, sizeof trial->name);
  child = fork ();
  if (child == 0)
    return TRUE;

  if (child < 0 || waitpid (child, &status, 0) < 0) {
    report (name, g_strerror (errno));
  } else if (status != 0) {
    g_autofree gchar *problem = g_strdup_printf (
        "The driver crashed%s (%s); update it, or name another backend",
        trial->step,
        WIFSIGNALED (status) ? g_strsignal (WTERMSIG (status)) : "it exited");

    trial->works = report (trial->name, problem);
  }
  return FALSE;
}

void
end_trial (const gchar *problem)
{
  trial->works = report (trial->name, problem);
  _exit (0);
}
