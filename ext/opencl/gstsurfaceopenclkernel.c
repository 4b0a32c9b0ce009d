/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfaceopenclkernel.h"

#include <gst/surface/device/gstsurfaceerror.h>

#define check gst_surface_opencl_check

/* Each call of a batch has arguments of its own, and so its own code. */
#define MAX_BATCH 16

struct _GstSurfaceOpenclKernel
{
  cl_program program;
  cl_kernel kernel, batch;
  guint batch_limit,
      n_set; /* calls that the batch has, and that have arguments */
  guint group[2];
  GMutex lock; /* a kernel's arguments are shared state */
};

gboolean
gst_surface_opencl_check (cl_int result, const gchar *action, GError **error)
{
  switch (result) {
    case CL_SUCCESS:
      return TRUE;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
          "OpenCL could not %s: out of device memory; use smaller frames or "
          "shorter queues, or free some GPU memory",
          action);
    case CL_OUT_OF_HOST_MEMORY:
      return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
          "OpenCL could not %s: out of host memory", action);
    case CL_OUT_OF_RESOURCES:
      return GST_SURFACE_FAIL (error, LIBRARY, FAILED,
          "OpenCL could not %s: out of device memory or other resources, or a "
          "kernel made a bad access",
          action);
    default:
      return GST_SURFACE_FAIL (error, LIBRARY, FAILED,
          "OpenCL could not %s: error %d", action, result);
  }
}

static gchar *
get_build_log (cl_device_id device, cl_program program)
{
  g_autofree gchar *log = NULL;
  size_t size = 0;

  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (
      program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return g_utf8_make_valid (g_strstrip (log), -1);
}

static void
write_kernel (
    GString *text, const SurfaceOp *op, const gchar *suffix, guint n_calls)
{
  g_string_append_printf (text, "__kernel void %s_%s (", op->name, suffix);
  for (guint c = 0; c < n_calls; c++) {
    for (guint i = 0; i < op->n_planes; i++)
      g_string_append_printf (text, "__global uchar *p%u_%u, ", c, i);
    g_string_append_printf (
        text, "Call call%u%s", c, c + 1 < n_calls ? ", " : ")");
  }

  g_string_append_printf (text,
      " {\n  __local %s_shared shared;\n  SurfaceItem at = { 0 };\n  Call "
      "call;\n"
      "  switch (get_group_id (2)) {\n",
      op->name);
  for (guint c = 0; c < n_calls; c++) {
    g_string_append_printf (text,
        c ? "  case %1$u: call = call%1$u;" : "  default: call = call%1$u;", c);
    for (guint i = 0; i < op->n_planes; i++)
      g_string_append_printf (
          text, " at.planes[%2$u].data = p%1$u_%2$u;", c, i);
    g_string_append (text, " break;\n");
  }
  g_string_append (
      text, "  }\n  at.width = call.width, at.height = call.height;\n");
  for (guint i = 0; i < op->n_planes; i++)
    g_string_append_printf (text,
        "  at.planes[%1$u].data += call.planes[%1$u].offset;\n"
        "  at.planes[%1$u].pitch = call.planes[%1$u].pitch;\n",
        i);
  g_string_append_printf (
      text, "  %s_run (&at, &call.params, &shared);\n}\n", op->name);
}

/* The ops' text has no kernel, so that a driver compiles only the op in use. */
static gchar *
write_source (GstSurfaceOpenclKernel *self, const SurfaceOp *op)
{
  GString *text;

  if (surface_op_is_native (op))
    return g_strdup (op->code->opencl_source);

  text = g_string_new (NULL);
  g_string_printf (text,
      "#define SURFACE_LANES_X %u\n#define SURFACE_LANES_Y %u\n%s\n"
      "typedef struct { struct { ulong offset, pitch; } planes[%u];\n"
      "  int width, height; %s_params params; } Call;\n",
      self->group[0], self->group[1], op->code->opencl_source, op->n_planes,
      op->name);
  write_kernel (text, op, "kernel", 1);
  if (self->batch_limit > 1)
    write_kernel (text, op, "batch", self->batch_limit);
  return g_string_free (text, FALSE);
}

static void
release (GstSurfaceOpenclKernel *self)
{
  g_clear_pointer (&self->kernel, clReleaseKernel);
  g_clear_pointer (&self->batch, clReleaseKernel);
  g_clear_pointer (&self->program, clReleaseProgram);
}

static gboolean
compile (GstSurfaceOpenclKernel *self, cl_context context, cl_device_id device,
    const SurfaceOp *op, GError **error)
{
  gboolean native = surface_op_is_native (op);
  g_autofree gchar *source = write_source (self, op);
  g_autofree gchar *name = g_strconcat (
      op->name, native ? "" : "_kernel", NULL);
  g_autofree gchar *batch_name = g_strconcat (op->name, "_batch", NULL);
  cl_device_fp_config floats = 0;
  cl_int result;

  release (self);
  self->program = clCreateProgramWithSource (
      context, 1, (const gchar **) &source, NULL, &result);
  if (!check (result, "read the kernels", error))
    return FALSE;

  clGetDeviceInfo (
      device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
  result = clBuildProgram (self->program, 1, &device,
      native ? "" :
          floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ?
               "-w -cl-fp32-correctly-rounded-divide-sqrt" :
               "-w",
      NULL, NULL);
  if (result == CL_BUILD_PROGRAM_FAILURE) {
    g_autofree gchar *log = get_build_log (device, self->program);

    return GST_SURFACE_FAIL (error, LIBRARY, SETTINGS, "%s%s",
        native ? "" :
                 "This OpenCL driver cannot compile our kernels; update it, or "
                 "use another backend:\n",
        *log ? log : "The OpenCL compiler failed without a message");
  }
  if (!check (result, "compile the kernels", error))
    return FALSE;

  self->kernel = clCreateKernel (self->program, name, &result);
  if (result == CL_INVALID_KERNEL_NAME)
    return GST_SURFACE_FAIL (
        error, LIBRARY, SETTINGS, "There is no kernel called %s", name);
  if (result == CL_SUCCESS && self->batch_limit > 1)
    self->batch = clCreateKernel (self->program, batch_name, &result);
  return check (result, "load a kernel", error);
}

/* Returns whether the group had to change to have at most @limit work items. */
static gboolean
shrink_group (guint *group, size_t limit)
{
  gboolean shrinks = group[0] * group[1] > MAX (limit, 1);

  while (group[0] * group[1] > MAX (limit, 1))
    group[group[1] > 1] /= 2;
  return shrinks;
}

static size_t
get_group_limit (cl_kernel kernel, cl_device_id device)
{
  size_t limit = G_MAXSIZE;

  if (kernel)
    clGetKernelWorkGroupInfo (
        kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
  return limit;
}

/* A kernel's own limit depends on its registers, and so may be known only once
 * it has been compiled for a size that is too big. */
static gboolean
build (GstSurfaceOpenclKernel *self, cl_context context, cl_device_id device,
    const SurfaceOp *op, GError **error)
{
  size_t limit = G_MAXSIZE;

  clGetDeviceInfo (
      device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
  shrink_group (self->group, limit);
  do {
    if (!compile (self, context, device, op, error))
      return FALSE;
    limit = MIN (get_group_limit (self->kernel, device),
        get_group_limit (self->batch, device));
  } while (shrink_group (self->group, limit) && !surface_op_is_native (op));

  return op->kind != SURFACE_OP_NATIVE ||
      self->group[1] == surface_op_group_size (op, 1) ||
      GST_SURFACE_FAIL (error, LIBRARY, FAILED,
          "This kernel relies on work groups of 32 by 8, but the device allows "
          "it only %zu "
          "work items; do without local memory, and without local and group "
          "ids",
          limit);
}

GstSurfaceOpenclKernel *
gst_surface_opencl_kernel_new (cl_context context, cl_device_id device,
    const SurfaceOp *op, GError **error)
{
  GstSurfaceOpenclKernel *self = g_new0 (GstSurfaceOpenclKernel, 1);
  cl_device_type type = 0;
  size_t room = 0;

  /* A processor's launches cost little beside its work, unless tests ask. */
  clGetDeviceInfo (device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  if (!surface_op_is_native (op) &&
      (type == CL_DEVICE_TYPE_GPU || g_getenv ("GST_SURFACE_OPENCL_BATCHES")))
    clGetDeviceInfo (
        device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof room, &room, NULL);
  room = MIN (room, SURFACE_BATCH_BYTES) /
      (gst_surface_call_get_size (op) + op->n_planes * sizeof (cl_ulong));
  self->batch_limit = self->n_set = CLAMP (room, 1, MAX_BATCH);

  self->group[0] = surface_op_group_size (op, 0);
  self->group[1] = surface_op_group_size (op, 1);
  g_mutex_init (&self->lock);
  if (!build (self, context, device, op, error))
    g_clear_pointer (&self, gst_surface_opencl_kernel_free);
  return self;
}

void
gst_surface_opencl_kernel_free (GstSurfaceOpenclKernel *self)
{
  release (self);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static cl_int
set_arguments (cl_kernel kernel, guint slot, const SurfaceOp *op,
    const GstSurfaceCall *call)
{
  gboolean native = surface_op_is_native (op);
  guint64 record[GST_SURFACE_MAX_RECORD / 8];
  cl_int result = CL_SUCCESS;
  cl_uint index = slot * (op->n_planes + 1);

#define SET(size, value) \
  result = result ? result : clSetKernelArg (kernel, index++, size, value)
  for (guint i = 0; i < op->n_planes; i++) {
    SET (sizeof (cl_mem), &call->planes[i].base);
    if (native) {
      SET (sizeof (cl_ulong), &(cl_ulong){ call->planes[i].offset });
      SET (sizeof (cl_int), &(cl_int){ call->planes[i].pitch });
    }
  }
  if (native)
    SET (op->params_size, call->params);
  else
    SET (gst_surface_call_pack (call, op, FALSE, record), record);
#undef SET
  return result;
}

guint
gst_surface_opencl_kernel_get_batch_limit (GstSurfaceOpenclKernel *self)
{
  return self->batch_limit;
}

gboolean
gst_surface_opencl_kernel_launch (GstSurfaceOpenclKernel *self,
    cl_command_queue queue, const SurfaceOp *op,
    const GstSurfaceCall *const *calls, guint n_calls, GError **error)
{
  const size_t group[] = { self->group[0], self->group[1], 1 };
  const GstSurfaceCall none = { .params = calls[0]->params };
  cl_kernel kernel = n_calls > 1 ? self->batch : self->kernel;
  cl_int result = CL_SUCCESS;
  guint groups[2], n_slots = 1;

  gst_surface_call_count_groups (calls, n_calls, op, self->group, groups);

  /* An earlier batch's buffers may be gone, so no slot keeps them. */
  g_mutex_lock (&self->lock);
  if (n_calls > 1) {
    n_slots = MAX (n_calls, self->n_set);
    self->n_set = n_calls;
  }
  for (guint i = 0; i < n_slots && result == CL_SUCCESS; i++)
    result = set_arguments (kernel, i, op, i < n_calls ? calls[i] : &none);
  if (result == CL_SUCCESS)
    result = clEnqueueNDRangeKernel (queue, kernel, n_calls > 1 ? 3 : 2, NULL,
        (size_t[]){ groups[0] * group[0], groups[1] * group[1], n_calls },
        group, 0, NULL, NULL);
  g_mutex_unlock (&self->lock);

  return check (result, "launch a kernel", error);
}
