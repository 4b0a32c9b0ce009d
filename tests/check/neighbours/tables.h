/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A case is one row of each table, and plays
 *
 *   source ! before ! subject ! after ! appsink
 *
 * as the scenario says. */

#pragma once

#include "support/runner.h"

/* What rows do, or cannot be combined with. */
typedef enum
{
  SEEKS = 1 << 0,
  SEEKS_MIDWAY = 1 << 1,
  LOOPS = 1 << 2,
  REVERSES = 1 << 3,
  LIVE = 1 << 4,
  GAPS = 1 << 5,
  /* Which frames get through depends on the threads' speed. */
  LEAKS = 1 << 6,
  /* Repeats and drops frames by their timestamps. */
  RETIMES = 1 << 7,
  /* Ends one pipeline and starts another, which has times of its own. */
  CROSSES = 1 << 8,
  ODD_SIZE = 1 << 9,
} Traits;

typedef struct
{
  const gchar *name;
  /* Caps fields of the input. */
  const gchar *takes;
  /* Part of a launch line. With CROSSES, a | parts the two pipelines. */
  const gchar *chain;
  /* NULL if frames come out as they went in. Otherwise the caps fields that
   * change; the chain must make each frame from its input alone. */
  const gchar *gives;
  /* As in TestEntry. */
  const gchar *needs;
  const gchar *(*probe) (void);
  Traits traits;
} Subject;

typedef struct
{
  /* TAKES stands for the subject's input caps, and TEE for a name. */
  const gchar *chain;
  Traits traits, excludes;
  /* Caps fields of the source, in place of the subject's. */
  const gchar *takes;
} Neighbour;

typedef struct
{
  const gchar *name;
  Traits traits;
  gdouble rate; /* of the seeks */
  guint gaps; /* a bit for each frame that is a gap event instead */
  guint stretch; /* how many periods a frame claims to last, if not one */
  gboolean hides_latency;
} Scenario;

extern const Subject subjects[];
extern const Neighbour befores[], afters[];
extern const Scenario scenarios[];
extern const guint n_subjects, n_befores, n_afters, n_scenarios;
