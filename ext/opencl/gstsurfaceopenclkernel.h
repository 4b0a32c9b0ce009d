/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* One op, compiled for one OpenCL device. */

#pragma once

#include <gst/surface/device/gstsurfacebackend.h>

#include <CL/cl.h>

G_BEGIN_DECLS

typedef struct _GstSurfaceOpenclKernel GstSurfaceOpenclKernel;

GstSurfaceOpenclKernel *gst_surface_opencl_kernel_new (cl_context context,
    cl_device_id device, const SurfaceOp *op, GError **error);
void gst_surface_opencl_kernel_free (GstSurfaceOpenclKernel *kernel);

gboolean gst_surface_opencl_kernel_launch (GstSurfaceOpenclKernel *kernel,
    cl_command_queue queue, const SurfaceOp *op,
    const GstSurfaceCall *const *calls, guint n_calls, GError **error);
guint gst_surface_opencl_kernel_get_batch_limit (
    GstSurfaceOpenclKernel *kernel);

/* Turns a failure into an error that reads "OpenCL could not @action: ...". */
gboolean gst_surface_opencl_check (
    cl_int result, const gchar *action, GError **error);

G_END_DECLS
