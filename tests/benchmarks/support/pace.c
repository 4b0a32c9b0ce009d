/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs streams at a camera's pace, and measures their latency and cost. */

#include "bench.h"

#include <time.h>

typedef struct
{
  BenchFunc run;
  gpointer stream;
  guint n_frames;
  gint64 start, period;
  gint64 *latencies;
} Camera;

static gpointer
run_camera (gpointer data)
{
  g_autofree Camera *camera = data;

  for (guint i = 0; i < camera->n_frames; i++) {
    gint64 due = camera->start + i * camera->period;
    gint64 early = due - g_get_monotonic_time ();

    if (early > 0)
      g_usleep (early);
    camera->run (i, 1, camera->stream);
    camera->latencies[i] = g_get_monotonic_time () - due;
  }
  return NULL;
}

static int
compare_latencies (const void *a, const void *b)
{
  gint64 x = *(const gint64 *) a, y = *(const gint64 *) b;

  return (x > y) - (x < y);
}

void
bench_pace (BenchLive *live, BenchFunc run, gpointer streams, gsize size,
    guint n_streams)
{
  gsize total = (gsize) n_streams * live->n_frames;
  g_autofree gint64 *latencies = g_new (gint64, total);
  g_autofree GThread **threads = g_new (GThread *, n_streams);
  gint64 period = G_TIME_SPAN_SECOND / live->fps;
  gint64 start = g_get_monotonic_time () + 100 * G_TIME_SPAN_MILLISECOND;
  clock_t used = clock ();

  for (gsize i = 0; i < n_streams; i++) {
    Camera camera = { run, (guint8 *) streams + i * size, live->n_frames,
      start + (live->staggered ? (gint64) i * period / n_streams : 0), period,
      latencies + i * live->n_frames };

    threads[i] = g_thread_new (
        "camera", run_camera, g_memdup2 (&camera, sizeof camera));
  }
  for (guint i = 0; i < n_streams; i++)
    g_thread_join (threads[i]);

  live->cores = (gdouble) (clock () - used) / CLOCKS_PER_SEC * live->fps /
      live->n_frames;
  qsort (latencies, total, sizeof *latencies, compare_latencies);
  /* NOLINTBEGIN(bugprone-integer-division): these are indices */
  live->median = (gdouble) latencies[total / 2];
  live->p99 = (gdouble) latencies[total * 99 / 100];
  /* NOLINTEND(bugprone-integer-division) */
  live->worst = (gdouble) latencies[total - 1];
  live->late = 0;
  for (gsize i = 0; i < total; i++)
    live->late += latencies[i] > period;
}
