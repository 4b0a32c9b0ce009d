/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacecudadevice.h"
#include "gstsurfacenvrtc.h"

#include <gst/surface/device/gstsurfaceerror.h>

#define cu gst_surface_cu
#define check gst_surface_cuda_check
#define ENTER(device)                                                         \
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter ( \
      device)
#define SELF(device) ((GstSurfaceCudaDevice *) (device))

struct _GstSurfaceCudaDevice
{
  GstSurfaceDevice parent;

  CUdevice device;
  CUcontext context;
  gint architecture;
  CUstream streams[GST_SURFACE_N_QUEUES];

  /* What keeps the context alive; under the object lock. */
  gboolean holds_primary;
  GstObject *owner;

  GMutex load_lock;
  CUmodule ops; /* all of kernels/ops */

  GMutex order_lock;
  CUevent order_event;
};

typedef struct
{
  CUfunction kernel;
  CUmodule module; /* unless it is the device's */
} Function;

G_DEFINE_TYPE (
    GstSurfaceCudaDevice, gst_surface_cuda_device, GST_TYPE_SURFACE_DEVICE);

GstSurfaceCudaScope
gst_surface_cuda_enter (GstSurfaceDevice *device)
{
  return cu.CtxPushCurrent (SELF (device)->context) == CUDA_SUCCESS;
}

void
gst_surface_cuda_leave (GstSurfaceCudaScope scope)
{
  CUcontext popped;

  cu.CtxPopCurrent (&popped);
}

static gpointer
cuda_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  ENTER (device);
  g_autofree gchar *action = g_strdup_printf ("allocate %zu bytes", size);
  CUdeviceptr pointer;

  return check (cu.MemAlloc (&pointer, size), action, error) ?
      (gpointer) (guintptr) pointer :
      NULL;
}

static void
cuda_free (GstSurfaceDevice *device, gpointer memory)
{
  ENTER (device);

  cu.MemFree ((guintptr) memory);
}

static gboolean
cuda_alloc_pinned (
    GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned)
{
  ENTER (device);

  return cu.MemHostAlloc (&pinned->data, size, 0) == CUDA_SUCCESS;
}

static void
cuda_free_pinned (GstSurfaceDevice *device, const GstSurfacePinned *pinned)
{
  ENTER (device);

  cu.MemFreeHost (pinned->data);
}

static gboolean
cuda_copy (GstSurfaceDevice *device, GstSurfaceQueue queue,
    const GstSurfaceAddress *dst, const GstSurfaceAddress *src, gsize row_bytes,
    guint rows, GError **error)
{
  ENTER (device);
  CUstream stream = SELF (device)->streams[queue];
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = queue == GST_SURFACE_QUEUE_UPLOAD ? CU_MEMORYTYPE_HOST :
                                                         CU_MEMORYTYPE_DEVICE,
    .srcHost = (guint8 *) src->base + src->offset,
    .srcDevice = gst_surface_cuda_pointer (src),
    .srcPitch = src->pitch,
    .dstMemoryType = queue == GST_SURFACE_QUEUE_DOWNLOAD ? CU_MEMORYTYPE_HOST :
                                                           CU_MEMORYTYPE_DEVICE,
    .dstHost = (guint8 *) dst->base + dst->offset,
    .dstDevice = gst_surface_cuda_pointer (dst),
    .dstPitch = dst->pitch,
    .WidthInBytes = row_bytes,
    .Height = rows,
  };
  CUresult result;

  if (src->pitch != row_bytes || dst->pitch != row_bytes)
    result = cu.Memcpy2DAsync (&copy, stream);
  else if (queue == GST_SURFACE_QUEUE_UPLOAD)
    result = cu.MemcpyHtoDAsync (
        copy.dstDevice, copy.srcHost, row_bytes * rows, stream);
  else if (queue == GST_SURFACE_QUEUE_DOWNLOAD)
    result = cu.MemcpyDtoHAsync (
        copy.dstHost, copy.srcDevice, row_bytes * rows, stream);
  else
    result = cu.MemcpyDtoDAsync (
        copy.dstDevice, copy.srcDevice, row_bytes * rows, stream);
  return check (result, "copy a plane", error);
}

static gboolean
cuda_fill (GstSurfaceDevice *device, const GstSurfaceAddress *dst,
    gsize row_bytes, guint rows, guint16 pattern, GError **error)
{
  ENTER (device);
  CUstream stream = SELF (device)->streams[GST_SURFACE_QUEUE_COMPUTE];
  CUdeviceptr pointer = gst_surface_cuda_pointer (dst);
  guint8 low = pattern & 0xff;
  CUresult result;

  if (low != pattern >> 8)
    result = cu.MemsetD2D16Async (
        pointer, dst->pitch, pattern, row_bytes / 2, rows, stream);
  else if (dst->pitch == row_bytes)
    result = cu.MemsetD8Async (pointer, low, row_bytes * rows, stream);
  else
    result = cu.MemsetD2D8Async (
        pointer, dst->pitch, low, row_bytes, rows, stream);
  return check (result, "fill a plane", error);
}

static gboolean
cuda_launch (GstSurfaceDevice *device, const SurfaceOp *op, gpointer function,
    const GstSurfaceCall *call, GError **error)
{
  ENTER (device);
  static const guint group[] = { SURFACE_GROUP_WIDTH, SURFACE_GROUP_HEIGHT };
  guint64 record[GST_SURFACE_MAX_RECORD / 8];
  gpointer args[2 * SURFACE_MAX_PLANES + 1] = { record };
  guint groups[2];

  if (surface_op_is_native (op)) {
    for (guint i = 0; i < op->n_planes; i++) {
      record[i] = gst_surface_cuda_pointer (&call->planes[i]);
      args[2 * i] = &record[i];
      args[2 * i + 1] = (gpointer) &call->planes[i].pitch; /* its low half */
    }
    args[2 * op->n_planes] = (gpointer) call->params;
  } else {
    gst_surface_call_pack (call, op, TRUE, record);
  }

  gst_surface_call_count_groups (call, op, group, groups);
  return check (
      cu.LaunchKernel (((Function *) function)->kernel, groups[0], groups[1], 1,
          group[0], group[1], 1, 0,
          SELF (device)->streams[GST_SURFACE_QUEUE_COMPUTE], args, NULL),
      "launch a kernel", error);
}

static gboolean
cuda_record_event (GstSurfaceDevice *device, GstSurfaceQueue queue,
    gpointer *event, GError **error)
{
  ENTER (device);

  return (*event ||
             check (cu.EventCreate ((CUevent *) event, CU_EVENT_DISABLE_TIMING),
                 "create an event", error)) &&
      check (cu.EventRecord (*event, SELF (device)->streams[queue]),
          "record an event", error);
}

static gboolean
cuda_enqueue_wait (GstSurfaceDevice *device, GstSurfaceQueue queue,
    gpointer event, GError **error)
{
  ENTER (device);

  return check (cu.StreamWaitEvent (SELF (device)->streams[queue], event, 0),
      "order two streams", error);
}

static gboolean
cuda_wait_event (GstSurfaceDevice *device, gpointer event, GError **error)
{
  ENTER (device);

  return check (cu.EventSynchronize (event), "finish its work", error);
}

static gboolean
cuda_event_is_done (GstSurfaceDevice *device, gpointer event)
{
  ENTER (device);

  return cu.EventQuery (event) == CUDA_SUCCESS;
}

static void
cuda_free_event (GstSurfaceDevice *device, gpointer event)
{
  ENTER (device);

  cu.EventDestroy (event);
}

static CUmodule
load_module (GstSurfaceDevice *device, const SurfaceCode *code, GError **error)
{
  g_autofree gchar *compiled = NULL;
  gconstpointer image = code->cuda_image;
  CUmodule module;
  CUresult result;

  if (!image)
    image = compiled = gst_surface_nvrtc_compile (
        code->cuda_source, SELF (device)->architecture, error);
  if (!image)
    return NULL;

  result = cu.ModuleLoadData (&module, image);
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
        "This build has no kernels for %s; add %d to the cuda-architectures "
        "option, with a toolkit that knows it",
        device->description, SELF (device)->architecture);
  else if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
      result == CUDA_ERROR_INVALID_IMAGE)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
        "The NVIDIA driver is too old for code from %s; install a driver for "
        "that version of CUDA",
        compiled ? "this NVRTC" : "the toolkit of this build");
  else if (check (result, "load its kernels", error))
    return module;
  return NULL;
}

static void
cuda_unload (GstSurfaceDevice *device, gpointer data)
{
  ENTER (device);
  g_autofree Function *function = data;

  if (function->module)
    cu.ModuleUnload (function->module);
}

static gpointer
cuda_load (GstSurfaceDevice *device, const SurfaceOp *op, GError **error)
{
  ENTER (device);
  GstSurfaceCudaDevice *self = SELF (device);
  gboolean native = surface_op_is_native (op);
  g_autofree gchar *name = g_strconcat (
      op->name, native ? "" : "_kernel", NULL);
  Function *function = g_new0 (Function, 1);
  CUresult result = CUDA_ERROR_UNKNOWN;
  CUmodule module;

  if (native) {
    module = function->module = load_module (device, op->code, error);
  } else {
    g_mutex_lock (&self->load_lock);
    module = self->ops = self->ops ? self->ops :
                                     load_module (device, op->code, error);
    g_mutex_unlock (&self->load_lock);
  }

  if (module)
    result = cu.ModuleGetFunction (&function->kernel, module, name);
  if (result == CUDA_ERROR_NOT_FOUND)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "There is no kernel called %s", name);
  else if (module && check (result, "load a kernel", error))
    return function;

  cuda_unload (device, function);
  return NULL;
}

static void
release_resources (GstSurfaceCudaDevice *self)
{
  ENTER (&self->parent);

  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++) {
    if (self->streams[i])
      cu.StreamDestroy (self->streams[i]);
  }
  if (self->order_event)
    cu.EventDestroy (self->order_event);
  if (self->ops)
    cu.ModuleUnload (self->ops);
}

static void
gst_surface_cuda_device_finalize (GObject *object)
{
  GstSurfaceCudaDevice *self = SELF (object);

  release_resources (self);
  gst_clear_object (&self->owner);
  if (self->holds_primary)
    cu.DevicePrimaryCtxRelease (self->device);
  g_mutex_clear (&self->load_lock);
  g_mutex_clear (&self->order_lock);

  G_OBJECT_CLASS (gst_surface_cuda_device_parent_class)->finalize (object);
}

static void
gst_surface_cuda_device_class_init (GstSurfaceCudaDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->finalize = gst_surface_cuda_device_finalize;
  device_class->launch = cuda_launch;
  device_class->alloc = cuda_alloc;
  device_class->free = cuda_free;
  device_class->alloc_pinned = cuda_alloc_pinned;
  device_class->free_pinned = cuda_free_pinned;
  device_class->copy = cuda_copy;
  device_class->fill = cuda_fill;
  device_class->record_event = cuda_record_event;
  device_class->enqueue_wait = cuda_enqueue_wait;
  device_class->wait_event = cuda_wait_event;
  device_class->event_is_done = cuda_event_is_done;
  device_class->free_event = cuda_free_event;
  device_class->load = cuda_load;
  device_class->unload = cuda_unload;
}

static void
gst_surface_cuda_device_init (GstSurfaceCudaDevice *self)
{
  self->parent.backend = GST_SURFACE_BACKEND_CUDA;
  self->parent.is_gpu = TRUE;
  /* A cache line. It leaves the common widths tight, so they move in one piece.
   */
  self->parent.pitch_align = 128;
  g_mutex_init (&self->load_lock);
  g_mutex_init (&self->order_lock);
}

static gboolean
set_up (GstSurfaceCudaDevice *self, GError **error)
{
  ENTER (&self->parent);
  gchar name[256] = "";
  gint major = 0, minor = 0;

  if (!check (
          scope ? cu.CtxGetDevice (&self->device) : CUDA_ERROR_INVALID_CONTEXT,
          "use the context", error))
    return FALSE;

  cu.DeviceGetName (name, sizeof name - 1, self->device);
  cu.DeviceGetAttribute (
      &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, self->device);
  cu.DeviceGetAttribute (
      &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, self->device);
  self->architecture = major * 10 + minor;
  self->parent.index = self->device;
  self->parent.description = g_strdup_printf (
      "%s (CUDA, sm_%d)", name, self->architecture);

  for (guint i = 0; i < GST_SURFACE_N_QUEUES; i++) {
    if (!check (cu.StreamCreate (&self->streams[i], CU_STREAM_NON_BLOCKING),
            "create a stream", error))
      return FALSE;
  }
  return check (cu.EventCreate (&self->order_event, CU_EVENT_DISABLE_TIMING),
      "create an event", error);
}

static GstSurfaceDevice *
create_device (gpointer context, GError **error)
{
  GstSurfaceCudaDevice *self = g_object_new (
      GST_TYPE_SURFACE_CUDA_DEVICE, NULL);

  self->context = context;
  if (set_up (self, error))
    return &self->parent;

  gst_object_unref (gst_object_ref_sink (self));
  return NULL;
}

GstSurfaceDevice *
gst_surface_cuda_device_for_context (
    CUcontext context, GstObject *owner, GError **error)
{
  GstSurfaceDevice *device;

  if (!gst_surface_cuda_load (error))
    return NULL;

  device = gst_surface_device_lookup (
      GST_TYPE_SURFACE_CUDA_DEVICE, context, create_device, error);
  if (device && owner) {
    GST_OBJECT_LOCK (device);
    if (!SELF (device)->owner)
      SELF (device)->owner = gst_object_ref (owner);
    GST_OBJECT_UNLOCK (device);
  }
  return device;
}

/* The primary context, so that programs on the CUDA runtime share it. */
GstSurfaceDevice *
gst_surface_cuda_device_open (gint index, GError **error)
{
  GstSurfaceDevice *device;
  gboolean surplus = TRUE;
  CUcontext context;
  CUdevice handle;
  gint count = 0;

  if (!gst_surface_cuda_load (error) ||
      !check (cu.DeviceGetCount (&count), "count its devices", error))
    return NULL;

  index = MAX (index, 0);
  if (index >= count) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "There is no cuda device with device-id %d; this machine has %d, "
        "numbered from 0",
        index, count);
    return NULL;
  }
  if (!check (cu.DeviceGet (&handle, index), "find the device", error) ||
      !check (cu.DevicePrimaryCtxRetain (&context, handle), "create a context",
          error))
    return NULL;

  device = gst_surface_cuda_device_for_context (context, NULL, error);
  if (device) {
    GST_OBJECT_LOCK (device);
    surplus = SELF (device)->holds_primary;
    SELF (device)->holds_primary = TRUE;
    GST_OBJECT_UNLOCK (device);
  }
  if (surplus)
    cu.DevicePrimaryCtxRelease (handle);
  return device;
}

GstObject *
gst_surface_cuda_device_get_owner (GstSurfaceDevice *device)
{
  GstObject *owner;

  GST_OBJECT_LOCK (device);
  owner = SELF (device)->owner ? gst_object_ref (SELF (device)->owner) : NULL;
  GST_OBJECT_UNLOCK (device);

  return owner;
}

gboolean
gst_surface_cuda_device_is_primary (GstSurfaceDevice *device)
{
  gboolean primary;

  GST_OBJECT_LOCK (device);
  primary = SELF (device)->holds_primary;
  GST_OBJECT_UNLOCK (device);

  return primary;
}

CUcontext
gst_surface_cuda_device_get_context (GstSurfaceDevice *device)
{
  return SELF (device)->context;
}

CUstream
gst_surface_cuda_device_get_stream (
    GstSurfaceDevice *device, GstSurfaceQueue queue)
{
  return SELF (device)->streams[queue];
}

gboolean
gst_surface_cuda_order (
    GstSurfaceDevice *device, CUstream before, CUstream after, GError **error)
{
  ENTER (device);
  GstSurfaceCudaDevice *self = SELF (device);
  gboolean ok;

  /* A wait keeps the state that the event had, so one event serves for all. */
  g_mutex_lock (&self->order_lock);
  ok = check (cu.EventRecord (self->order_event, before), "record an event",
           error) &&
      check (cu.StreamWaitEvent (after, self->order_event, 0),
          "order two streams", error);
  g_mutex_unlock (&self->order_lock);

  return ok;
}
