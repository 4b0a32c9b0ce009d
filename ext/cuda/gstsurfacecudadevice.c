/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacecudadevice.h"
#include "gstsurfacenvrtc.h"

#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/device/gstsurfacegarbage.h>
#include <gst/surface/device/gstsurfaceprogram.h>

#define cu gst_surface_cu
#define check gst_surface_cuda_check
#define ENTER(device)                                                         \
  g_auto (GstSurfaceCudaScope) scope G_GNUC_UNUSED = gst_surface_cuda_enter ( \
      device)
#define SELF(device) ((GstSurfaceCudaDevice *) (device))

/* On an H100 a kernel that reads and writes a 640x512 frame in pinned memory is
 * done in 28 us, and with two transfers in 47. */
#define MAX_IN_PLACE_BYTES (1 << 20)

/* Of a multiprocessor's most shared memory: 64 KB on an H100. */
#define SHARED_PERCENT 28

struct _GstSurfaceCudaDevice
{
  GstSurfaceDevice parent;

  CUdevice device;
  CUcontext context;
  gint architecture;
  GstSurfaceGarbage *garbage;

  /* What keeps the context alive; under the object lock. */
  gboolean holds_primary;
  GstObject *owner;

  GMutex load_lock;
  GHashTable *modules; /* of kernels/ops, by their images */
};

typedef struct
{
  CUfunction kernel, batch;
  CUmodule module; /* unless it is the device's */
  gboolean takes_turns; /* see SURFACE_TAKE_TURN() */
} Function;

G_DEFINE_TYPE (
    GstSurfaceCudaDevice, gst_surface_cuda_device, GST_TYPE_SURFACE_DEVICE);

GstSurfaceCudaScope
gst_surface_cuda_enter (GstSurfaceDevice *device)
{
  CUcontext current = NULL;

  cu.CtxGetCurrent (&current);
  return current != SELF (device)->context &&
      cu.CtxPushCurrent (SELF (device)->context) == CUDA_SUCCESS;
}

void
gst_surface_cuda_leave (GstSurfaceCudaScope scope)
{
  CUcontext popped;

  cu.CtxPopCurrent (&popped);
}

static void
cuda_leave (GstSurfaceDevice *device)
{
  gst_surface_cuda_leave (TRUE);
}

static void
discard_memory (GstSurfaceDevice *device, gpointer memory)
{
  ENTER (device);

  cu.MemFree ((guintptr) memory);
}

static void
discard_pinned (GstSurfaceDevice *device, gpointer data)
{
  ENTER (device);

  cu.MemFreeHost (data);
}

static void
discard_module (GstSurfaceDevice *device, gpointer module)
{
  ENTER (device);

  cu.ModuleUnload (module);
}

/* Each of those waits for all work in the context, whoever's it is. */
static void
discard_later (GstSurfaceDevice *device, GstSurfaceDiscardFunc discard,
    gpointer data, gsize reusable)
{
  if (SELF (device)->garbage)
    gst_surface_garbage_add (SELF (device)->garbage, discard, data, reusable);
  else
    discard (device, data);
}

static gpointer
cuda_alloc (GstSurfaceDevice *device, gsize size, GError **error)
{
  ENTER (device);
  GstSurfaceGarbage *garbage = SELF (device)->garbage;
  gpointer used = gst_surface_garbage_take (garbage, discard_memory, size);
  gint64 deadline = g_get_monotonic_time () + G_TIME_SPAN_SECOND;
  g_autofree gchar *action = NULL;
  gboolean more_to_come;
  CUdeviceptr pointer;
  CUresult result;

  if (used)
    return used;

  do {
    more_to_come = gst_surface_garbage_is_pending (garbage) &&
        g_get_monotonic_time () < deadline;
    result = cu.MemAlloc (&pointer, size);
  } while (result == CUDA_ERROR_OUT_OF_MEMORY && more_to_come &&
      (g_usleep (1000), TRUE));

  action = g_strdup_printf ("allocate %zu bytes", size);
  return check (result, action, error) ? (gpointer) (guintptr) pointer : NULL;
}

static void
cuda_free (GstSurfaceDevice *device, gpointer memory, gsize reusable)
{
  discard_later (device, discard_memory, memory, reusable);
}

static gboolean
cuda_alloc_pinned (
    GstSurfaceDevice *device, gsize size, GstSurfacePinned *pinned)
{
  ENTER (device);
  CUdeviceptr pointer;

  pinned->handle = GSIZE_TO_POINTER (size);
  pinned->data = gst_surface_garbage_take (
      SELF (device)->garbage, discard_pinned, size);
  if (!pinned->data &&
      cu.MemHostAlloc (&pinned->data, size, CU_MEMHOSTALLOC_DEVICEMAP) !=
          CUDA_SUCCESS)
    return FALSE;

  if (cu.MemHostGetDevicePointer (&pointer, pinned->data, 0) == CUDA_SUCCESS)
    pinned->on_device = (gpointer) (guintptr) pointer;
  return TRUE;
}

static void
cuda_free_pinned (GstSurfaceDevice *device, const GstSurfacePinned *pinned)
{
  discard_later (
      device, discard_pinned, pinned->data, GPOINTER_TO_SIZE (pinned->handle));
}

static gboolean
cuda_copy (GstSurfaceDevice *device, gpointer stream,
    GstSurfaceDirection direction, const GstSurfaceAddress *dst,
    const GstSurfaceAddress *src, gsize row_bytes, guint rows, GError **error)
{
  ENTER (device);
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = direction == GST_SURFACE_TO_DEVICE ? CU_MEMORYTYPE_HOST :
                                                          CU_MEMORYTYPE_DEVICE,
    .srcHost = (guint8 *) src->base + src->offset,
    .srcDevice = gst_surface_cuda_pointer (src),
    .srcPitch = src->pitch,
    .dstMemoryType = direction == GST_SURFACE_TO_HOST ? CU_MEMORYTYPE_HOST :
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
  else if (direction == GST_SURFACE_TO_DEVICE)
    result = cu.MemcpyHtoDAsync (
        copy.dstDevice, copy.srcHost, row_bytes * rows, stream);
  else if (direction == GST_SURFACE_TO_HOST)
    result = cu.MemcpyDtoHAsync (
        copy.dstHost, copy.srcDevice, row_bytes * rows, stream);
  else
    result = cu.MemcpyDtoDAsync (
        copy.dstDevice, copy.srcDevice, row_bytes * rows, stream);
  return check (result, "copy a plane", error);
}

static gboolean
cuda_fill (GstSurfaceDevice *device, gpointer stream,
    const GstSurfaceAddress *dst, gsize row_bytes, guint rows, guint16 pattern,
    GError **error)
{
  ENTER (device);
  guint8 low = pattern & 0xff;

  /* The driver's fill cannot overlap the launch before it. */
  if (rows > 1 || low != pattern >> 8)
    return gst_surface_device_launch_fill (
        device, stream, dst, row_bytes, rows, pattern, error);
  return check (
      cu.MemsetD8Async (gst_surface_cuda_pointer (dst), low, row_bytes, stream),
      "fill a plane", error);
}

static CUresult
launch_kernel (const Function *function, CUstream stream, const guint *groups,
    const guint *group, guint n_calls, gpointer *args)
{
  CUfunction kernel = n_calls > 1 ? function->batch : function->kernel;

#if CUDA_VERSION >= 12000
  if (function->takes_turns)
    return cu.LaunchKernelEx (
        &(CUlaunchConfig){ groups[0], groups[1], n_calls, group[0], group[1], 1,
            0, stream,
            &(CUlaunchAttribute){
                .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                .value.programmaticStreamSerializationAllowed = 1 },
            1 },
        kernel, args, NULL);
#endif
  return cu.LaunchKernel (kernel, groups[0], groups[1], n_calls, group[0],
      group[1], 1, 0, stream, args, NULL);
}

static gboolean
cuda_launch (GstSurfaceDevice *device, gpointer stream, const SurfaceOp *op,
    gpointer data, const GstSurfaceCall *const *calls, guint n_calls,
    GError **error)
{
  ENTER (device);
  const guint group[] = { surface_op_group_size (op, 0),
    surface_op_group_size (op, 1) };
  const Function *function = data;
  guint64 records[SURFACE_BATCH_BYTES / 8];
  gpointer args[2 * SURFACE_MAX_PLANES + 1] = { records };
  guint groups[2];

  if (surface_op_is_native (op)) {
    for (guint i = 0; i < op->n_planes; i++) {
      records[i] = gst_surface_cuda_pointer (&calls[0]->planes[i]);
      args[2 * i] = &records[i];
      args[2 * i + 1] =
          (gpointer) &calls[0]->planes[i].pitch; /* its low half */
    }
    args[2 * op->n_planes] = (gpointer) calls[0]->params;
  } else {
    for (guint i = 0, used = 0; i < n_calls; i++)
      used += gst_surface_call_pack (calls[i], op, TRUE, records + used / 8);
  }

  gst_surface_call_count_groups (calls, n_calls, op, group, groups);
  return check (launch_kernel (function, stream, groups, group, n_calls, args),
      "launch a kernel", error);
}

static guint
cuda_get_batch_limit (
    GstSurfaceDevice *device, const SurfaceOp *op, gpointer function)
{
  return SURFACE_BATCH_LIMIT (gst_surface_call_get_size (op));
}

static gpointer
cuda_new_queue (GstSurfaceDevice *device, gboolean urgent, GError **error)
{
  ENTER (device);
  CUstream stream;

  return check (cu.StreamCreateWithPriority (
                    &stream, CU_STREAM_NON_BLOCKING, urgent ? -1 : 0),
             "create a stream", error) ?
      stream :
      NULL;
}

static void
cuda_free_queue (GstSurfaceDevice *device, gpointer stream)
{
  ENTER (device);

  cu.StreamDestroy (stream);
}

static gboolean
cuda_record_event (
    GstSurfaceDevice *device, gpointer stream, gpointer *event, GError **error)
{
  ENTER (device);

  return (*event ||
             check (cu.EventCreate ((CUevent *) event, CU_EVENT_DISABLE_TIMING),
                 "create an event", error)) &&
      check (cu.EventRecord (*event, stream), "record an event", error);
}

static gboolean
cuda_enqueue_wait (
    GstSurfaceDevice *device, gpointer stream, gpointer event, GError **error)
{
  ENTER (device);

  return check (
      cu.StreamWaitEvent (stream, event, 0), "order two streams", error);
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

  return cu.EventQuery (event) != CUDA_ERROR_NOT_READY;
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
  g_autofree Function *function = data;

  if (function->module)
    discard_later (device, discard_module, function->module, 0);
}

/* It goes by the code, which on a newer GPU may be compiled from older PTX. */
static gboolean
takes_turns (CUfunction kernel)
{
  gint version = 0;

#if CUDA_VERSION >= 12000
  if (cu.LaunchKernelEx)
    cu.FuncGetAttribute (&version, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel);
#endif
  return version >= 90;
}

/* Kernels that overlap share one split between shared memory and the L1 cache.
 * Left to the driver, an op's few groups would take so much that the next
 * kernel could not cache a table of 128 KB. */
static void
spare_cache (CUfunction kernel)
{
  gint shared = 0;

  cu.FuncGetAttribute (&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel);
  if (shared > 0)
    cu.FuncSetAttribute (kernel,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, SHARED_PERCENT);
}

static gpointer
cuda_load (GstSurfaceDevice *device, const SurfaceOp *op, GError **error)
{
  ENTER (device);
  GstSurfaceCudaDevice *self = SELF (device);
  gboolean native = surface_op_is_native (op);
  g_autofree gchar *name = g_strconcat (
      op->name, native ? "" : "_kernel", NULL);
  g_autofree gchar *batch_name = g_strconcat (op->name, "_batch", NULL);
  Function *function = g_new0 (Function, 1);
  CUresult result = CUDA_ERROR_UNKNOWN;
  CUmodule module;

  if (native) {
    module = function->module = load_module (device, op->code, error);
  } else {
    g_mutex_lock (&self->load_lock);
    module = g_hash_table_lookup (self->modules, op->code->cuda_image);
    if (!module && (module = load_module (device, op->code, error)))
      g_hash_table_insert (
          self->modules, (gpointer) op->code->cuda_image, module);
    g_mutex_unlock (&self->load_lock);
  }

  if (module)
    result = cu.ModuleGetFunction (&function->kernel, module, name);
  if (result == CUDA_SUCCESS && !native) {
    function->takes_turns = takes_turns (function->kernel);
    result = cu.ModuleGetFunction (&function->batch, module, batch_name);
  }
  if (result == CUDA_SUCCESS && function->takes_turns) {
    spare_cache (function->kernel);
    spare_cache (function->batch);
  }
  if (result == CUDA_ERROR_NOT_FOUND)
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        "There is no kernel called %s", name);
  else if (module && check (result, "load a kernel", error))
    return function;

  cuda_unload (device, function);
  return NULL;
}

static void
gst_surface_cuda_device_dispose (GObject *object)
{
  GstSurfaceCudaDevice *self = SELF (object);

  g_clear_pointer (&self->garbage, gst_surface_garbage_free);
  G_OBJECT_CLASS (gst_surface_cuda_device_parent_class)->dispose (object);
}

static void
unload_module (gpointer image, gpointer module, gpointer device)
{
  discard_module (device, module);
}

static void
gst_surface_cuda_device_finalize (GObject *object)
{
  GstSurfaceCudaDevice *self = SELF (object);

  g_hash_table_foreach (self->modules, unload_module, self);
  g_hash_table_unref (self->modules);
  gst_clear_object (&self->owner);
  if (self->holds_primary)
    cu.DevicePrimaryCtxRelease (self->device);
  g_mutex_clear (&self->load_lock);

  G_OBJECT_CLASS (gst_surface_cuda_device_parent_class)->finalize (object);
}

static void
gst_surface_cuda_device_class_init (GstSurfaceCudaDeviceClass *klass)
{
  GstSurfaceDeviceClass *device_class = &klass->parent_class;

  G_OBJECT_CLASS (klass)->dispose = gst_surface_cuda_device_dispose;
  G_OBJECT_CLASS (klass)->finalize = gst_surface_cuda_device_finalize;
  device_class->launch = cuda_launch;
  device_class->get_batch_limit = cuda_get_batch_limit;
  device_class->new_queue = cuda_new_queue;
  device_class->free_queue = cuda_free_queue;
  device_class->enter = gst_surface_cuda_enter;
  device_class->leave = cuda_leave;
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
  self->modules = g_hash_table_new (NULL, NULL);
  self->parent.wait_spins = TRUE;
  self->parent.max_in_place = MAX_IN_PLACE_BYTES;
  self->garbage = gst_surface_garbage_new (&self->parent);
}

static gboolean
set_up (GstSurfaceCudaDevice *self, GError **error)
{
  ENTER (&self->parent);
  const gchar *unified = g_getenv ("GST_SURFACE_UNIFIED_MEMORY");
  gchar name[256] = "";
  gint major = 0, minor = 0, integrated = 0;
  CUcontext current = NULL;

  cu.CtxGetCurrent (&current);
  if (!check (current == self->context ? cu.CtxGetDevice (&self->device) :
                                         CUDA_ERROR_INVALID_CONTEXT,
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

  cu.DeviceGetAttribute (
      &integrated, CU_DEVICE_ATTRIBUTE_INTEGRATED, self->device);
  self->parent.is_unified = unified ? g_str_equal (unified, "1") : integrated;
  return TRUE;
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
