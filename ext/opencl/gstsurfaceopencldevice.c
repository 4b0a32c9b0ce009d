/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The OpenCL backend. Host and device copies are always separate, and move by
 * explicit reads and writes: CL_MEM_USE_HOST_PTR is coherent without a map on
 * PoCL but reads as zeros on NVIDIA, and this way both behave alike. */

#include "gstsurfaceopencldevice.h"
#include "gstsurfaceopenclkernel.h"

#include <gst/surface/device/gstsurfaceprogram.h>

#define check gst_surface_opencl_check

/* On an H100 a kernel and the download of a 640x512 plane are done in 25 us on
 * one queue, and in 30 on two. */
#define MAX_IN_LINE_BYTES (1 << 20)

#define GST_TYPE_SURFACE_OPENCL_DEVICE (gst_surface_opencl_device_get_type ())
G_DECLARE_FINAL_TYPE (GstSurfaceOpenclDevice, gst_surface_opencl_device, GST,
    SURFACE_OPENCL_DEVICE, GstSurfaceDevice)

struct _GstSurfaceOpenclDevice
{
  GstSurfaceDevice parent;

  cl_device_id id;
  cl_context context;
  cl_command_queue mapping; /* for pinned memory alone */
};

G_DEFINE_TYPE (
    GstSurfaceOpenclDevice, gst_surface_opencl_device, GST_TYPE_SURFACE_DEVICE);

#define SELF(device) ((GstSurfaceOpenclDevice *) (device))

static gpointer
opencl_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  g_autofree gchar *action = g_strdup_printf ("allocate %zu bytes", size);
  cl_int result;
  cl_mem memory = clCreateBuffer (
      SELF (device)->context, CL_MEM_READ_WRITE, size, NULL, &result);

  return check (result, action, error) ? memory : NULL;
}

static void
opencl_free (GstSurfaceDevice *device, gpointer memory, gsize reusable)
{
  clReleaseMemObject (memory);
}

/* OpenCL has no call for pinned memory; GPU drivers pin this kind of buffer. It
 * is only ever used through its mapping. */
static gboolean
opencl_alloc_pinned (
    GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned)
{
  GstSurfaceOpenclDevice *self = SELF (device);

  pinned->handle = device->is_gpu ?
      clCreateBuffer (self->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
          size, NULL, NULL) :
      NULL;
  if (!pinned->handle)
    return FALSE;

  pinned->data = clEnqueueMapBuffer (self->mapping, pinned->handle, CL_TRUE,
      CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
  if (!pinned->data)
    clReleaseMemObject (pinned->handle);
  return pinned->data != NULL;
}

static void
opencl_free_pinned (GstSurfaceDevice *device, const GstSurfacePinned *pinned)
{
  cl_command_queue queue = SELF (device)->mapping;

  clEnqueueUnmapMemObject (queue, pinned->handle, pinned->data, 0, NULL, NULL);
  clFinish (queue);
  clReleaseMemObject (pinned->handle);
}

static cl_int
copy_block (cl_command_queue queue, GstSurfaceDirection direction,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *src, gsize size)
{
  if (direction == GST_SURFACE_TO_DEVICE)
    return clEnqueueWriteBuffer (queue, dst->base, CL_FALSE, dst->offset, size,
        (guint8 *) src->base + src->offset, 0, NULL, NULL);
  if (direction == GST_SURFACE_TO_HOST)
    return clEnqueueReadBuffer (queue, src->base, CL_FALSE, src->offset, size,
        (guint8 *) dst->base + dst->offset, 0, NULL, NULL);
  return clEnqueueCopyBuffer (queue, src->base, dst->base, src->offset,
      dst->offset, size, 0, NULL, NULL);
}

static cl_int
copy_rows (cl_command_queue queue, GstSurfaceDirection direction,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *src, gsize row_bytes,
    guint rows)
{
  const size_t region[] = { row_bytes, rows, 1 }, zero[] = { 0, 0, 0 };
  const size_t to[] = { dst->offset % dst->pitch, dst->offset / dst->pitch, 0 };
  const size_t from[] = { src->offset % src->pitch, src->offset / src->pitch,
    0 };

  if (direction == GST_SURFACE_TO_DEVICE)
    return clEnqueueWriteBufferRect (queue, dst->base, CL_FALSE, to, zero,
        region, dst->pitch, 0, src->pitch, 0,
        (guint8 *) src->base + src->offset, 0, NULL, NULL);
  if (direction == GST_SURFACE_TO_HOST)
    return clEnqueueReadBufferRect (queue, src->base, CL_FALSE, from, zero,
        region, src->pitch, 0, dst->pitch, 0,
        (guint8 *) dst->base + dst->offset, 0, NULL, NULL);
  return clEnqueueCopyBufferRect (queue, src->base, dst->base, from, to, region,
      src->pitch, 0, dst->pitch, 0, 0, NULL, NULL);
}

static gboolean
opencl_copy (GstSurfaceDevice *device, gpointer queue,
    GstSurfaceDirection direction, const GstSurfaceAddress *dst,
    const GstSurfaceAddress *src, gsize row_bytes, guint rows, GError **error)
{
  gboolean is_block = rows == 1 ||
      (src->pitch == row_bytes && dst->pitch == row_bytes);

  return check (is_block ?
          copy_block (queue, direction, dst, src, row_bytes * rows) :
          copy_rows (queue, direction, dst, src, row_bytes, rows),
      "copy a plane", error);
}

static gboolean
opencl_launch (GstSurfaceDevice *device, gpointer queue, const SurfaceOp *op,
    gpointer function, const GstSurfaceCall *const *calls, guint n_calls,
    GError **error)
{
  return gst_surface_opencl_kernel_launch (
      function, queue, op, calls, n_calls, error);
}

static guint
opencl_get_batch_limit (
    GstSurfaceDevice *device, const SurfaceOp *op, gpointer function)
{
  return gst_surface_opencl_kernel_get_batch_limit (function);
}

static gpointer
opencl_new_queue (GstSurfaceDevice *device, gboolean urgent, GError **error)
{
  cl_int result;
  cl_command_queue queue = clCreateCommandQueue (
      SELF (device)->context, SELF (device)->id, 0, &result);

  return check (result, "make a queue", error) ? queue : NULL;
}

static void
opencl_free_queue (GstSurfaceDevice *device, gpointer queue)
{
  clFinish (queue);
  clReleaseCommandQueue (queue);
}

static gboolean
opencl_fill (GstSurfaceDevice *device, gpointer queue,
    const GstSurfaceAddress *dst, gsize row_bytes, guint rows, guint16 pattern,
    GError **error)
{
  cl_uchar low = pattern & 0xff;

  if (dst->pitch == row_bytes && low == pattern >> 8)
    return check (clEnqueueFillBuffer (queue, dst->base, &low, 1, dst->offset,
                      row_bytes * rows, 0, NULL, NULL),
        "fill a plane", error);

  /* OpenCL's own fill knows no pitch. */
  return gst_surface_device_launch_fill (
      device, queue, dst, row_bytes, rows, pattern, error);
}

static gboolean
opencl_record_event (
    GstSurfaceDevice *device, gpointer queue, gpointer *event, GError **error)
{
  if (*event)
    clReleaseEvent (g_steal_pointer (event));

  /* Another queue may wait for an event only after a flush. */
  return check (
             clEnqueueMarkerWithWaitList (queue, 0, NULL, (cl_event *) event),
             "record an event", error) &&
      check (clFlush (queue), "start its work", error);
}

static gboolean
opencl_enqueue_wait (
    GstSurfaceDevice *device, gpointer queue, gpointer event, GError **error)
{
  return check (
      clEnqueueBarrierWithWaitList (queue, 1, (cl_event *) &event, NULL),
      "order two queues", error);
}

static gboolean
opencl_wait_event (GstSurfaceDevice *device, gpointer event, GError **error)
{
  return check (
      clWaitForEvents (1, (cl_event *) &event), "finish its work", error);
}

static gboolean
opencl_event_is_done (GstSurfaceDevice *device, gpointer event)
{
  cl_int status = CL_INVALID_EVENT;

  clGetEventInfo (
      event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status <= CL_COMPLETE;
}

static void
opencl_free_event (GstSurfaceDevice *device, gpointer event)
{
  clReleaseEvent (event);
}

static gpointer
opencl_load (GstSurfaceDevice *device, const SurfaceOp *op, GError **error)
{
  return gst_surface_opencl_kernel_new (
      SELF (device)->context, SELF (device)->id, op, error);
}

static void
opencl_unload (GstSurfaceDevice *device, gpointer function)
{
  gst_surface_opencl_kernel_free (function);
}

static void
gst_surface_opencl_device_finalize (GObject *object)
{
  GstSurfaceOpenclDevice *self = SELF (object);

  if (self->mapping)
    opencl_free_queue (&self->parent, self->mapping);
  if (self->context)
    clReleaseContext (self->context);

  G_OBJECT_CLASS (gst_surface_opencl_device_parent_class)->finalize (object);
}

static void
gst_surface_opencl_device_class_init (GstSurfaceOpenclDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = gst_surface_opencl_device_finalize;
  device_class->launch = opencl_launch;
  device_class->get_batch_limit = opencl_get_batch_limit;
  device_class->new_queue = opencl_new_queue;
  device_class->free_queue = opencl_free_queue;
  device_class->alloc = opencl_alloc;
  device_class->free = opencl_free;
  device_class->alloc_pinned = opencl_alloc_pinned;
  device_class->free_pinned = opencl_free_pinned;
  device_class->copy = opencl_copy;
  device_class->fill = opencl_fill;
  device_class->record_event = opencl_record_event;
  device_class->enqueue_wait = opencl_enqueue_wait;
  device_class->wait_event = opencl_wait_event;
  device_class->event_is_done = opencl_event_is_done;
  device_class->free_event = opencl_free_event;
  device_class->load = opencl_load;
  device_class->unload = opencl_unload;
}

static void
gst_surface_opencl_device_init (GstSurfaceOpenclDevice *self)
{
  self->parent.backend = GST_SURFACE_BACKEND_OPENCL;
  self->parent.pitch_align = 128;
  self->parent.max_in_line = MAX_IN_LINE_BYTES;
}

static gboolean
is_gpu (cl_device_id id)
{
  cl_device_type type = 0;

  clGetDeviceInfo (id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  return (type & CL_DEVICE_TYPE_GPU) != 0;
}

/* The devices of all platforms, in the order that device-id numbers them. It is
 * made once, as some drivers crash when two threads first ask at once. */
static gpointer
list_devices (gpointer data)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (cl_device_id));
  cl_platform_id platforms[16];
  cl_uint n_platforms = 0;

  clGetPlatformIDs (G_N_ELEMENTS (platforms), platforms, &n_platforms);
  for (guint i = 0; i < MIN (n_platforms, G_N_ELEMENTS (platforms)); i++) {
    cl_device_id ids[64];
    cl_uint count;

    if (clGetDeviceIDs (platforms[i], CL_DEVICE_TYPE_ALL, G_N_ELEMENTS (ids),
            ids, &count) == CL_SUCCESS)
      g_array_append_vals (devices, ids, MIN (count, G_N_ELEMENTS (ids)));
  }
  return devices;
}

static GOnce devices_once = G_ONCE_INIT;

static GstSurfaceDevice *
create_device (gpointer index, GError **error)
{
  GstSurfaceOpenclDevice *self = g_object_new (
      GST_TYPE_SURFACE_OPENCL_DEVICE, NULL);
  GArray *devices = devices_once.retval;
  gchar name[256] = "";
  cl_int result;

  self->parent.index = GPOINTER_TO_INT (index);
  self->id = g_array_index (devices, cl_device_id, self->parent.index);
  self->parent.is_gpu = is_gpu (self->id);
  clGetDeviceInfo (self->id, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
  self->parent.wait_spins = g_str_has_prefix (name, "NVIDIA");
  self->parent.description = g_strdup_printf ("%s (OpenCL)", name);

  self->context = clCreateContext (NULL, 1, &self->id, NULL, NULL, &result);
  if (check (result, "open the device", error))
    self->mapping = opencl_new_queue (&self->parent, FALSE, error);
  if (self->mapping)
    return &self->parent;

  gst_object_unref (gst_object_ref_sink (self));
  return NULL;
}

GstSurfaceDevice *
gst_surface_opencl_device_open (gint index, GError **error)
{
  GArray *devices = g_once (&devices_once, list_devices, NULL);

  if (devices->len == 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "The opencl backend found no device; install your GPU's OpenCL driver, "
        "or pocl-opencl-icd to use the CPU");
    return NULL;
  }
  if (index >= (gint) devices->len) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no opencl device with device-id %d; this machine has %u, "
        "numbered from 0",
        index, devices->len);
    return NULL;
  }

  for (guint i = 0; index < 0 && i < devices->len; i++) {
    if (is_gpu (g_array_index (devices, cl_device_id, i)))
      index = (gint) i;
  }
  return gst_surface_device_lookup (GST_TYPE_SURFACE_OPENCL_DEVICE,
      GINT_TO_POINTER (MAX (index, 0)), create_device, error);
}
