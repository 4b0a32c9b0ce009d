/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceworkers.h"

/* A thread moves this much in 50 to 120 us, a few times what waking it takes.
 */
#define BYTES_PER_THREAD ((gsize) 1 << 20)

/* These kernels are bound by memory, which more threads do not speed up. */
#define MAX_AUTO_THREADS 8

/* Slices are handed out as threads come for them, so that one that starts late
 * holds nobody up. */
#define SLICES_PER_THREAD 4

typedef struct
{
  SurfaceCpuFunc func;
  SurfaceSlice whole;
  gint slice_rows;
  gint next_row; /* atomic */
  guint helpers; /* under the workers' lock */
  GCond done;
} Job;

static struct
{
  SurfaceSimdLevel simd;
  guint n_threads; /* the most that are chosen by size */
  GThreadPool *pool;
  GMutex lock;
} workers;

static void
run_slices (Job *job)
{
  SurfaceSlice slice = job->whole;

  while ((slice.first = g_atomic_int_add (&job->next_row, job->slice_rows)) <
      job->whole.end) {
    slice.end = MIN (slice.first + job->slice_rows, job->whole.end);
    job->func (&slice);
  }
}

static void
help (gpointer data, gpointer user_data)
{
  Job *job = data;

  run_slices (job);

  g_mutex_lock (&workers.lock);
  if (--job->helpers == 0)
    g_cond_signal (&job->done);
  g_mutex_unlock (&workers.lock);
}

static SurfaceSimdLevel
choose_simd_level (void)
{
  const gchar *limit = g_getenv ("GST_SURFACE_SIMD");
  SurfaceSimdLevel best = SURFACE_SIMD_SCALAR;

  for (SurfaceSimdLevel level = 0; level < SURFACE_SIMD_N_LEVELS; level++) {
    if (surface_simd_level_is_usable (level))
      best = level;
    if (g_strcmp0 (limit, surface_simd_level_name (level)) == 0)
      break;
  }
  return best;
}

static void
init_workers (void)
{
  static gsize once;

  if (g_once_init_enter (&once)) {
    const gchar *limit = g_getenv ("GST_SURFACE_THREADS");
    guint64 wanted;

    workers.simd = choose_simd_level ();
    workers.n_threads = limit &&
            g_ascii_string_to_unsigned (limit, 10, 1, 256, &wanted, NULL) ?
        wanted :
        MIN (g_get_num_processors (), MAX_AUTO_THREADS);
    workers.pool = g_thread_pool_new (help, NULL, -1, FALSE, NULL);
    g_once_init_leave (&once, 1);
  }
}

guint
gst_surface_cpu_choose_threads (gsize bytes)
{
  init_workers ();
  return CLAMP (bytes / BYTES_PER_THREAD, 1, workers.n_threads);
}

void
gst_surface_cpu_run (SurfaceCpuFunc func, SurfaceSlice whole, guint n_threads)
{
  const guint rows = whole.end;
  Job job = { func, whole };

  job.whole.simd = gst_surface_cpu_get_simd_level ();
  n_threads = MIN (n_threads, rows);
  if (n_threads <= 1) {
    func (&job.whole);
    return;
  }

  job.slice_rows = (gint) MAX (rows / (n_threads * SLICES_PER_THREAD), 1);
  job.helpers = n_threads - 1;
  g_cond_init (&job.done);

  g_mutex_lock (&workers.lock);
  for (guint i = 1; i < n_threads; i++)
    g_thread_pool_push (workers.pool, &job, NULL);
  g_mutex_unlock (&workers.lock);

  run_slices (&job);

  g_mutex_lock (&workers.lock);
  while (job.helpers > 0)
    g_cond_wait (&job.done, &workers.lock);
  g_mutex_unlock (&workers.lock);
  g_cond_clear (&job.done);
}

SurfaceSimdLevel
gst_surface_cpu_get_simd_level (void)
{
  init_workers ();
  return workers.simd;
}
