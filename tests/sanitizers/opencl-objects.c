/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An OpenCL object is the driver's allocation, and LeakSanitizer cannot tell
 * one that we lost from what the driver itself leaks. These stand in front of
 * the calls that give and take references, and fail a program that exits with
 * any. */

#include "real.h"

#include <CL/cl.h>
#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* Devices are released from a thread of their own. */
#define PATIENCE_MS 10000

#define KINDS(X)                     \
  X (Context, cl_context)            \
  X (CommandQueue, cl_command_queue) \
  X (MemObject, cl_mem)              \
  X (Program, cl_program) X (Kernel, cl_kernel) X (Event, cl_event)

#define ENUMERATE(kind, type) kind,
enum
{
  KINDS (ENUMERATE) N_KINDS
};

static gint references[N_KINDS];

/* REAL() finds the loader only if the program links to it, and not a plugin
 * alone. */
__attribute__ ((used)) static const gpointer linked = (gpointer) clFinish;

static gpointer
count (guint kind, gpointer object)
{
  if (object)
    g_atomic_int_inc (&references[kind]);
  return object;
}

static cl_int
count_event (cl_int result, cl_event *event)
{
  if (result == CL_SUCCESS && event)
    count (Event, *event);
  return result;
}

#define RETAIN_AND_RELEASE(kind, type)                   \
  cl_int clRetain##kind (type object)                    \
  {                                                      \
    return REAL (clRetain##kind) (count (kind, object)); \
  }                                                      \
  cl_int clRelease##kind (type object)                   \
  {                                                      \
    g_atomic_int_add (&references[kind], -1);            \
    return REAL (clRelease##kind) (object);              \
  }
KINDS (RETAIN_AND_RELEASE)

cl_context
clCreateContext (const cl_context_properties *properties, cl_uint n_devices,
    const cl_device_id *devices,
    void (*notify) (const char *, const void *, size_t, void *), void *data,
    cl_int *result)
{
  return count (Context,
      REAL (clCreateContext) (
          properties, n_devices, devices, notify, data, result));
}

cl_command_queue
clCreateCommandQueue (cl_context context, cl_device_id device,
    cl_command_queue_properties properties, cl_int *result)
{
  return count (CommandQueue,
      REAL (clCreateCommandQueue) (context, device, properties, result));
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host,
    cl_int *result)
{
  return count (
      MemObject, REAL (clCreateBuffer) (context, flags, size, host, result));
}

cl_program
clCreateProgramWithSource (cl_context context, cl_uint n_texts,
    const char **texts, const size_t *lengths, cl_int *result)
{
  return count (Program,
      REAL (clCreateProgramWithSource) (
          context, n_texts, texts, lengths, result));
}

cl_kernel
clCreateKernel (cl_program program, const char *name, cl_int *result)
{
  return count (Kernel, REAL (clCreateKernel) (program, name, result));
}

cl_int
clEnqueueMarkerWithWaitList (cl_command_queue queue, cl_uint n_waits,
    const cl_event *waits, cl_event *event)
{
  return count_event (
      REAL (clEnqueueMarkerWithWaitList) (queue, n_waits, waits, event), event);
}

__attribute__ ((destructor)) static void
check_references (void)
{
#define NAME(kind, type) #type,
  static const gchar *const names[] = { KINDS (NAME) };
  const gchar *preloaded = g_getenv ("LD_PRELOAD");
  gboolean failed = FALSE;

  /* It releases events of its own through these functions. */
  if (preloaded && strstr (preloaded, "oclgrind"))
    return;

  for (guint kind = 0, waited = 0; kind < N_KINDS; kind++) {
    gint left;

    while ((left = g_atomic_int_get (&references[kind])) != 0 &&
        waited++ < PATIENCE_MS)
      g_usleep (G_TIME_SPAN_MILLISECOND);
    if (left != 0)
      fprintf (stderr,
          left > 0 ?
              "OpenCL: leaked %d %s\n" :
              "OpenCL: released %d %s too many, or from a call that " __FILE__
              " does not count\n",
          ABS (left), names[kind]);
    failed |= left != 0;
  }
  if (failed)
    _exit (1);
}
