/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstcameraqueue.h"

#include <errno.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/memory/gstsurfacepool.h>
#include <sys/mman.h>

/* With fewer than this left to the driver, a frame is copied and not lent. */
#define MIN_QUEUED 2

/* Reference-counted, as a lent frame keeps the driver's memory mapped. */
typedef struct
{
  gboolean is_queued;
  gint is_lent; /* atomic */
  gpointer mapping;
  gsize size;
  /* Or else the surface that the driver writes to. */
  GstBuffer *buffer;
  GstMapInfo map;
} Slot;

struct _GstCameraQueue
{
  GstCamera *camera;
  enum v4l2_memory memory;
  GstBufferPool *pool;
  Slot *slots[VIDEO_MAX_FRAME];
  guint n_slots, n_queued;
};

/* A buffer of either kind of device, read and written as if it had planes. */
static gboolean
exchange (GstCameraQueue *self, gulong request, struct v4l2_buffer *buffer,
    struct v4l2_plane *plane)
{
  buffer->type = self->camera->type;
  buffer->memory = self->memory;
  if (V4L2_TYPE_IS_MULTIPLANAR (buffer->type)) {
    buffer->m.planes = plane;
    buffer->length = 1;
    return gst_camera_ioctl (self->camera, request, buffer);
  }

  buffer->m.userptr = plane->m.userptr;
  buffer->length = plane->length;
  if (!gst_camera_ioctl (self->camera, request, buffer))
    return FALSE;
  *plane = (struct v4l2_plane){ buffer->bytesused, buffer->length,
    { .mem_offset = buffer->m.offset } };
  return TRUE;
}

static GstBuffer *
take_surface (Slot *slot)
{
  gst_buffer_unmap (slot->buffer, &slot->map);
  return g_steal_pointer (&slot->buffer);
}

static void
clear_slot (gpointer data)
{
  Slot *slot = data;

  if (slot->mapping)
    munmap (slot->mapping, slot->size);
  if (slot->buffer)
    gst_buffer_unref (take_surface (slot));
}

static void
return_slot (gpointer slot)
{
  g_atomic_int_set (&((Slot *) slot)->is_lent, FALSE);
  g_atomic_rc_box_release_full (slot, clear_slot);
}

static gboolean
map_slot (GstCameraQueue *self, guint index, GError **error)
{
  Slot *slot = self->slots[index];
  struct v4l2_plane plane = { 0 };
  gpointer data = MAP_FAILED;

  if (exchange (self, VIDIOC_QUERYBUF, &(struct v4l2_buffer){ index }, &plane))
    data = mmap (NULL, plane.length, PROT_READ, MAP_SHARED, self->camera->fd,
        plane.m.mem_offset);
  if (data == MAP_FAILED)
    return gst_camera_fail (self->camera, "map a buffer", error);

  slot->mapping = data;
  slot->size = plane.length;
  return TRUE;
}

/* Mapping waits until the device has read the surface's last frame. */
static gboolean
give_surface (GstCameraQueue *self, Slot *slot, GError **error)
{
  if (gst_buffer_pool_acquire_buffer (self->pool, &slot->buffer, NULL) !=
          GST_FLOW_OK ||
      !gst_buffer_map (slot->buffer, &slot->map, GST_MAP_WRITE)) {
    gst_clear_buffer (&slot->buffer);
    return GST_SURFACE_FAIL (error, RESOURCE, NO_SPACE_LEFT,
        "Could not get a surface to capture into");
  }
  slot->size = slot->map.size;
  return TRUE;
}

static GstBufferPool *
new_pool (const GstCamera *camera, GstSurfaceDevice *device)
{
  GstSurfaceLayout layout;
  GstBufferPool *pool;
  GstStructure *config;

  gst_surface_layout_init_bytes (&layout, camera->pitch, camera->height, 1);
  layout.size = GST_ROUND_UP_N (camera->size, (gsize) 4096);
  pool = gst_surface_pool_new (
      &(GstSurfacePoolParams){ .device = device, .layout = &layout });
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, NULL, 0, 0, 0);
  if (gst_buffer_pool_set_config (pool, config))
    gst_buffer_pool_set_active (pool, TRUE);
  return pool;
}

gboolean
gst_camera_queue_refill (GstCameraQueue *self, GError **error)
{
  for (guint i = 0; i < self->n_slots; i++) {
    Slot *slot = self->slots[i];

    if (slot->is_queued || g_atomic_int_get (&slot->is_lent))
      continue;
    if (self->pool && !slot->buffer && !give_surface (self, slot, error))
      return FALSE;
    if (!exchange (self, VIDIOC_QBUF, &(struct v4l2_buffer){ i },
            &(struct v4l2_plane){
                .length = slot->size, .m.userptr = (guintptr) slot->map.data }))
      return gst_camera_fail (self->camera, "queue a buffer", error);
    slot->is_queued = TRUE;
    self->n_queued++;
  }
  return TRUE;
}

GstCameraQueue *
gst_camera_queue_new (
    GstCamera *camera, GstSurfaceDevice *device, guint n_held, GError **error)
{
  g_autoptr (GstCameraQueue) self = g_new0 (GstCameraQueue, 1);
  struct v4l2_requestbuffers request = {
    MIN (GST_CAMERA_QUEUE_LENGTH + (device ? 0 : n_held), VIDEO_MAX_FRAME),
    camera->type, device ? V4L2_MEMORY_USERPTR : V4L2_MEMORY_MMAP
  };

  self->camera = camera;
  self->memory = request.memory;
  self->pool = device ? new_pool (camera, device) : NULL;
  if (!gst_camera_ioctl (camera, VIDIOC_REQBUFS, &request)) {
    gst_camera_fail (
        camera, device ? "use io-mode=userptr" : "get buffers", error);
    return NULL;
  }

  while (self->n_slots < MIN (request.count, VIDEO_MAX_FRAME)) {
    self->slots[self->n_slots++] = g_atomic_rc_box_new0 (Slot);
    if (!device && !map_slot (self, self->n_slots - 1, error))
      return NULL;
  }
  if (!gst_camera_queue_refill (self, error) ||
      !(gst_camera_ioctl (camera, VIDIOC_STREAMON, &camera->type) ||
          gst_camera_fail (camera, "start the stream", error)))
    return NULL;
  return g_steal_pointer (&self);
}

/* Since Linux 5.0 a driver lets go even of buffers that are still mapped. */
void
gst_camera_queue_free (GstCameraQueue *self)
{
  gst_camera_ioctl (self->camera, VIDIOC_STREAMOFF, &self->camera->type);
  for (guint i = 0; i < self->n_slots; i++)
    g_atomic_rc_box_release_full (self->slots[i], clear_slot);
  gst_camera_ioctl (self->camera, VIDIOC_REQBUFS,
      &(struct v4l2_requestbuffers){ 0, self->camera->type, self->memory });
  if (self->pool)
    gst_buffer_pool_set_active (self->pool, FALSE);
  gst_clear_object (&self->pool);
  g_free (self);
}

gboolean
gst_camera_queue_pop (
    GstCameraQueue *self, GstCameraFrame *frame, GError **error)
{
  const gsize size = self->camera->pitch * self->camera->height;
  struct v4l2_buffer buffer = { 0 };
  struct v4l2_plane plane = { 0 };
  gsize offset;
  Slot *slot;

  *frame = (GstCameraFrame){ NULL };
  if (!exchange (self, VIDIOC_DQBUF, &buffer, &plane))
    return errno == EAGAIN ||
        gst_camera_fail (self->camera, "read a frame", error);

  slot = self->slots[buffer.index];
  slot->is_queued = FALSE;
  self->n_queued--;

  offset = MIN (plane.data_offset, slot->size - size);
  frame->sequence = buffer.sequence;
  frame->is_corrupt = buffer.flags & V4L2_BUF_FLAG_ERROR ||
      plane.bytesused < plane.data_offset + size;
  frame->time = (buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK) ==
          V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC ?
      GST_TIMEVAL_TO_TIME (buffer.timestamp) :
      GST_CLOCK_TIME_NONE;

  if (slot->buffer) {
    frame->buffer = take_surface (slot);
    gst_buffer_resize (frame->buffer, (gssize) offset, (gssize) size);
  } else if (self->n_queued < MIN_QUEUED) {
    frame->buffer = gst_buffer_new_memdup (
        (guint8 *) slot->mapping + offset, size);
  } else {
    g_atomic_int_set (&slot->is_lent, TRUE);
    frame->buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
        slot->mapping, slot->size, offset, size, g_atomic_rc_box_acquire (slot),
        return_slot);
  }
  return TRUE;
}
