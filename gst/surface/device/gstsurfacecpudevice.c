/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The CPU backend: kernels run in host memory, on the calling thread and some
 * workers. */

#include "gstsurfaceerror.h"
#include "gstsurfaceprivate.h"

#define GST_CAT_DEFAULT gst_surface_debug_category ()

/* A thread moves this much in 50 to 120 us, a few times what waking it takes.
 */
#define BYTES_PER_THREAD ((gsize) 1 << 20)

/* These kernels are bound by memory, which more threads do not speed up. */
#define MAX_AUTO_THREADS 8

/* Slices are handed out as threads come for them, so that one that starts late
 * holds nobody up. */
#define SLICES_PER_THREAD 4

#define GST_TYPE_SURFACE_CPU_DEVICE (gst_surface_cpu_device_get_type ())
G_DECLARE_FINAL_TYPE (GstSurfaceCpuDevice, gst_surface_cpu_device, GST,
    SURFACE_CPU_DEVICE, GstSurfaceDevice)

struct _GstSurfaceCpuDevice
{
  GstSurfaceDevice parent;
};

G_DEFINE_TYPE (
    GstSurfaceCpuDevice, gst_surface_cpu_device, GST_TYPE_SURFACE_DEVICE);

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
gst_surface_cpu_run (SurfaceCpuFunc func, const SurfacePlane *planes,
    gconstpointer params, guint rows, guint n_threads)
{
  Job job = { .func = func };

  init_workers ();
  job.whole = (SurfaceSlice){ planes, params, 0, (gint) rows, workers.simd };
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

static gboolean
gst_surface_cpu_device_launch (GstSurfaceDevice *device,
    const GstSurfaceDispatch *dispatch, GError **error)
{
  SurfacePlane planes[SURFACE_MAX_KERNEL_PLANES];

  if (!dispatch->kernel->cpu)
    return GST_SURFACE_FAIL (error, LIBRARY, FAILED,
        "Kernel %s cannot run on the CPU", dispatch->kernel->name);

  for (guint i = 0; i < dispatch->n_planes; i++)
    planes[i] = (SurfacePlane){ dispatch->planes[i].base,
      (ptrdiff_t) dispatch->planes[i].pitch };
  gst_surface_cpu_run (dispatch->kernel->cpu, planes, dispatch->params,
      dispatch->grid[1], dispatch->n_threads);
  return TRUE;
}

static void
gst_surface_cpu_device_class_init (GstSurfaceCpuDeviceClass *klass)
{
  klass->parent_class.launch = gst_surface_cpu_device_launch;
}

static void
gst_surface_cpu_device_init (GstSurfaceCpuDevice *self)
{
  init_workers ();
  self->parent.backend = GST_SURFACE_BACKEND_CPU;
  self->parent.description = g_strdup_printf ("the CPU (%s, up to %u threads)",
      surface_simd_level_name (workers.simd), workers.n_threads);
  self->parent.pitch_align = 64;
}

static GstSurfaceDevice *
create_device (gpointer key, GError **error)
{
  return g_object_new (GST_TYPE_SURFACE_CPU_DEVICE, NULL);
}

GstSurfaceDevice *
gst_surface_cpu_device_open (gint index, GError **error)
{
  if (index > 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no cpu device with device-id %d; the only one is 0", index);
    return NULL;
  }
  return gst_surface_device_lookup (
      GST_TYPE_SURFACE_CPU_DEVICE, NULL, create_device, error);
}
