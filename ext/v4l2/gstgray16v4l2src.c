/* SPDX-License-Identifier: LGPL-2.1-or-later */

/**
 * SECTION:element-gray16v4l2src
 * @title: gray16v4l2src
 *
 * Captures the grey and depth formats of 10 to 16 bits that v4l2src refuses,
 * packed ones too, and says in the caps what the samples mean.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 gray16v4l2src device=/dev/video0 ! gray16import \
 *     ! gray16convert mode=auto ! videoconvert ! autovideosink
 * ]|
 */

#include "config.h"

#include "gstcameraqueue.h"

#include <errno.h>
#include <gst/base/gstpushsrc.h>
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/element/gstsurfacebinding.h>
#include <gst/surface/memory/gstsurfacelayout.h>

GST_DEBUG_CATEGORY_STATIC (gst_gray16_v4l2_src_debug);
#define GST_CAT_DEFAULT gst_gray16_v4l2_src_debug

#define DEFAULT_DEVICE "/dev/video0"

/* A driver whose newest frame is further than this from now has another clock
 * than it claims, as Jetson's do. */
#define MAX_CLOCK_ERROR (5 * GST_SECOND)

typedef enum
{
  IO_AUTO,
  IO_MMAP,
  IO_USERPTR
} IoMode;

enum
{
  PROP_DEVICE = GST_SURFACE_PROP_LAST,
  PROP_PIXEL_FORMAT,
  PROP_IO_MODE
};

G_DECLARE_FINAL_TYPE (
    GstGray16V4l2Src, gst_gray16_v4l2_src, GST, GRAY16_V4L2_SRC, GstPushSrc)

struct _GstGray16V4l2Src
{
  GstPushSrc parent;

  GstSurfaceBinding binding;
  GstPoll *poll;

  /* Under the object lock. */
  gchar *device, *pixel_format;
  IoMode io_mode;
  GstCamera *camera; /* from start to stop */
  GstClockTime period; /* of a frame, or NONE */
  GstClockTime resumed; /* earlier frames are stale; NONE while paused */

  /* The streaming thread's. */
  GstPollFD poll_fd;
  GstCameraQueue *queue;
  GstVideoInfo info;
  gboolean video_meta, warned;
  guint n_held;
  guint64 n_pushed, n_lost; /* since the stream began */
  guint32 next_sequence;
  GstClockTime last_pts;
  GstClockTimeDiff clock_error; /* of the driver's times */
  gboolean has_frame,
      follows; /* the stream has given one; the last was pushed */
};

#define parent_class gst_gray16_v4l2_src_parent_class
G_DEFINE_TYPE (GstGray16V4l2Src, gst_gray16_v4l2_src, GST_TYPE_PUSH_SRC);

static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS,
    GST_STATIC_CAPS (GST_VIDEO_CAPS_MAKE ("{ GRAY16_LE, GRAY16_BE }")));

static GType
gst_gray16_v4l2_io_mode_get_type (void)
{
  static const GEnumValue modes[] = {
    { IO_AUTO, "userptr for a GPU if the driver allows, else mmap", "auto" },
    { IO_MMAP, "Into the driver's memory", "mmap" },
    { IO_USERPTR, "Into memory that the backend's device reads", "userptr" },
    { 0, NULL, NULL },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (
        &type, g_enum_register_static ("GstGray16V4l2IoMode", modes));
  return type;
}

static GstClockTime
get_monotonic_time (void)
{
  return g_get_monotonic_time () * GST_USECOND;
}

static void
discard_until (GstGray16V4l2Src *self, GstClockTime time)
{
  GST_OBJECT_LOCK (self);
  self->resumed = time;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
start_stream (GstGray16V4l2Src *self, GError **error)
{
  GstSurfaceDevice *device = self->binding.device;
  g_autoptr (GError) refusal = NULL;
  IoMode mode;

  g_object_get (self, "io-mode", &mode, NULL);
  self->has_frame = self->follows = FALSE;
  self->n_pushed = self->n_lost = self->last_pts = 0;
  if (mode == IO_USERPTR ||
      (mode == IO_AUTO && !gst_surface_device_is_host (device)))
    self->queue = gst_camera_queue_new (
        self->camera, device, 0, mode == IO_AUTO ? &refusal : error);
  if (refusal)
    GST_INFO_OBJECT (self, "using the driver's memory: %s", refusal->message);
  if (!self->queue && mode != IO_USERPTR)
    self->queue = gst_camera_queue_new (
        self->camera, NULL, self->n_held, error);
  return self->queue != NULL;
}

/* Counts the frames that the driver lost before @frame. */
static void
follow_sequence (
    GstGray16V4l2Src *self, const GstCameraFrame *frame, GstClockTime pts)
{
  /* Some drivers number every frame 0. */
  const gint32 lost = (gint32) (frame->sequence - self->next_sequence);
  GstMessage *qos;

  self->next_sequence = frame->sequence + 1;
  if (!self->follows || lost <= 0)
    return;

  self->follows = FALSE;
  self->n_lost += lost;
  qos = gst_message_new_qos (GST_OBJECT (self), TRUE, pts, GST_CLOCK_TIME_NONE,
      pts, GST_CLOCK_TIME_NONE);
  gst_message_set_qos_stats (
      qos, GST_FORMAT_BUFFERS, self->n_pushed, self->n_lost);
  gst_element_post_message (GST_ELEMENT (self), qos);
}

/* When @frame was taken, on the monotonic clock. */
static GstClockTime
find_capture_time (GstGray16V4l2Src *self, const GstCameraFrame *frame)
{
  const GstClockTime now = get_monotonic_time ();

  if (!GST_CLOCK_TIME_IS_VALID (frame->time) || frame->time == 0)
    return now;

  /* The first frame was waited for, and so is fresh. */
  if (!self->has_frame) {
    self->clock_error = GST_CLOCK_DIFF (now, frame->time);
    if (ABS (self->clock_error) < MAX_CLOCK_ERROR)
      self->clock_error = 0;
  }
  self->has_frame = TRUE;
  return frame->time - self->clock_error;
}

static GstClockTime
to_running_time (GstGray16V4l2Src *self, GstClockTime time)
{
  g_autoptr (GstClock) clock = gst_element_get_clock (GST_ELEMENT (self));
  GstClockType type = GST_CLOCK_TYPE_OTHER;
  GstClockTimeDiff running;

  if (!clock)
    return GST_CLOCK_TIME_NONE;

  /* Comparing two readings of one clock would only add jitter. */
  if (G_OBJECT_TYPE (clock) == GST_TYPE_SYSTEM_CLOCK)
    g_object_get (clock, "clock-type", &type, NULL);
  if (type != GST_CLOCK_TYPE_MONOTONIC)
    time += gst_clock_get_time (clock) - get_monotonic_time ();

  running = GST_CLOCK_DIFF (
      gst_element_get_base_time (GST_ELEMENT (self)), time);
  return MAX (running, 0);
}

/* Takes @buffer. Packed rows get no meta, which would have stock elements read
 * two bytes a pixel: the buffer's size tells their pitch. */
static GstBuffer *
describe_rows (GstGray16V4l2Src *self, GstBuffer *buffer)
{
  const GstVideoInfo *info = &self->info;
  const gsize pitch = self->camera->pitch;
  GstBuffer *copy;
  GstMapInfo map;

  if (self->camera->format->packing)
    return buffer;
  if (self->video_meta || pitch == (gsize) info->stride[0]) {
    gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE,
        GST_VIDEO_INFO_FORMAT (info), info->width, info->height, 1,
        (gsize[GST_VIDEO_MAX_PLANES]){ 0 },
        (gint[GST_VIDEO_MAX_PLANES]){ (gint) pitch });
    return buffer;
  }

  copy = gst_buffer_new_wrapped (g_malloc0 (info->size), info->size);
  gst_buffer_map (copy, &map, GST_MAP_WRITE);
  for (gsize y = 0; y < (gsize) info->height; y++)
    gst_buffer_extract (buffer, y * pitch, map.data + y * info->stride[0],
        2 * (gsize) info->width);
  gst_buffer_unmap (copy, &map);
  gst_buffer_unref (buffer);
  return copy;
}

/* Takes the frame's buffer. NULL if the frame is stale. */
static GstBuffer *
finish_frame (GstGray16V4l2Src *self, GstCameraFrame *frame)
{
  const GstClockTime time = find_capture_time (self, frame);
  const GstClockTime pts = to_running_time (self, time);
  GstClockTime resumed;
  GstBuffer *buffer;

  GST_OBJECT_LOCK (self);
  resumed = self->resumed;
  GST_OBJECT_UNLOCK (self);
  /* The pipeline's time stops a moment before we hear of a pause, so the first
   * frames after one may seem older than the last before it. */
  if (time < resumed ||
      (pts < self->last_pts && self->last_pts - pts < GST_SECOND)) {
    self->follows = FALSE;
    gst_buffer_unref (frame->buffer);
    return NULL;
  }

  buffer = describe_rows (self, frame->buffer);
  GST_BUFFER_PTS (buffer) = self->last_pts = pts;
  GST_BUFFER_DURATION (buffer) = self->period;
  GST_BUFFER_OFFSET (buffer) = frame->sequence;
  GST_BUFFER_OFFSET_END (buffer) = GST_BUFFER_OFFSET (buffer) + 1;

  follow_sequence (self, frame, pts);
  if (!self->follows)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_DISCONT);
  if (frame->is_corrupt)
    GST_BUFFER_FLAG_SET (buffer, GST_BUFFER_FLAG_CORRUPTED);
  if (frame->is_corrupt && !self->warned)
    GST_ELEMENT_WARNING (self, RESOURCE, READ,
        ("Frame %u from %s is damaged or incomplete. Such frames are flagged "
         "as corrupted",
            frame->sequence, self->camera->path),
        (NULL));
  self->warned |= frame->is_corrupt;
  self->follows = TRUE;
  self->n_pushed++;
  return buffer;
}

static GstFlowReturn
gst_gray16_v4l2_src_create (GstPushSrc *src, GstBuffer **buffer)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  g_autoptr (GError) error = NULL;
  GstCameraFrame frame;

  while ((self->queue || start_stream (self, &error)) &&
      gst_camera_queue_refill (self->queue, &error)) {
    if (gst_poll_wait (self->poll, GST_CLOCK_TIME_NONE) < 0 && errno == EBUSY)
      return GST_FLOW_FLUSHING;
    if (!gst_camera_queue_pop (self->queue, &frame, &error))
      break;

    *buffer = frame.buffer ? finish_frame (self, &frame) : NULL;
    if (*buffer)
      return GST_FLOW_OK;
  }
  GST_SURFACE_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static GstCaps *
gst_gray16_v4l2_src_get_caps (GstBaseSrc *src, GstCaps *filter)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  g_autoptr (GstCaps) caps = NULL;

  GST_OBJECT_LOCK (self);
  caps = self->camera ? gst_caps_ref (self->camera->caps) :
                        gst_static_pad_template_get_caps (&src_template);
  GST_OBJECT_UNLOCK (self);
  return filter ?
      gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST) :
      g_steal_pointer (&caps);
}

/* The size and rate nearest to what the camera is set to. */
static GstCaps *
choose_mode (const GstCamera *camera, const GstCaps *allowed)
{
  GstCaps *best = NULL;
  gint64 least = G_MAXINT64;

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    g_autoptr (GstCaps) caps = gst_caps_copy_nth (allowed, i);
    GstStructure *s = gst_caps_get_structure (caps, 0);
    gint width = 0, height = 0;
    gint64 distance;

    gst_structure_fixate_field_nearest_int (s, "width", camera->width);
    gst_structure_fixate_field_nearest_int (s, "height", camera->height);
    gst_structure_fixate_field_nearest_fraction (
        s, "framerate", camera->fps_n, camera->fps_d);
    if (gst_structure_has_field (s, "pixel-aspect-ratio"))
      gst_structure_fixate_field_nearest_fraction (
          s, "pixel-aspect-ratio", 1, 1);
    gst_structure_get (
        s, "width", G_TYPE_INT, &width, "height", G_TYPE_INT, &height, NULL);
    distance = (gint64) ABS (width - camera->width) +
        ABS (height - camera->height);
    if (distance < least) {
      least = distance;
      gst_caps_replace (&best, caps);
    }
  }
  return gst_caps_fixate (best);
}

static gboolean
gst_gray16_v4l2_src_negotiate (GstBaseSrc *src)
{
  GstCamera *camera = GST_GRAY16_V4L2_SRC (src)->camera;
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (src->srcpad);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (
      src->srcpad, camera->caps);
  g_autoptr (GstCaps) caps = NULL;

  if (gst_caps_is_empty (allowed)) {
    g_autofree gchar *modes = gst_camera_describe_modes (camera);
    g_autoptr (GstCaps) peer = gst_pad_peer_query_caps (src->srcpad, NULL);
    g_autofree gchar *wanted = gst_caps_to_string (peer);

    GST_ELEMENT_ERROR (src, CORE, NEGOTIATION,
        ("Downstream takes none of what %s has in %s, which is %d-bit %s: %s",
            camera->path, camera->format->name, camera->format->bits,
            gst_structure_get_string (
                gst_caps_get_structure (camera->caps, 0), "format"),
            modes),
        ("Downstream takes %s", wanted));
    return FALSE;
  }
  if (current && gst_caps_is_subset (current, allowed))
    return TRUE;

  caps = choose_mode (camera, allowed);
  return gst_base_src_set_caps (src, caps);
}

static gboolean
gst_gray16_v4l2_src_set_caps (GstBaseSrc *src, GstCaps *caps)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  GstCamera *camera = self->camera;
  const GstVideoInfo *info = &self->info;
  g_autoptr (GError) error = NULL;
  guint pitch_align;

  g_clear_pointer (&self->queue, gst_camera_queue_free);
  g_object_get (self, "pitch-align", &pitch_align, NULL);
  if (!gst_video_info_from_caps (&self->info, caps))
    return FALSE;
  if (!gst_surface_layout_check (info, &error) ||
      !gst_camera_configure (camera, info, pitch_align, &error)) {
    GST_SURFACE_POST_ERROR (self, error);
    return FALSE;
  }

  /* Drivers round a period to their own units. */
  if (info->fps_n > 0 && camera->fps_n > 0 &&
      !G_APPROX_VALUE (
          (gdouble) camera->fps_n / camera->fps_d * info->fps_d / info->fps_n,
          1, 0.01))
    GST_ELEMENT_WARNING (self, RESOURCE, SETTINGS,
        ("%s runs at %d/%d frames a second, not %d/%d", camera->path,
            camera->fps_n, camera->fps_d, info->fps_n, info->fps_d),
        (NULL));

  GST_OBJECT_LOCK (self);
  self->period = info->fps_n > 0 ?
      gst_util_uint64_scale_int (GST_SECOND, info->fps_d, info->fps_n) :
      GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  gst_element_post_message (
      GST_ELEMENT (self), gst_message_new_latency (GST_OBJECT (self)));
  return TRUE;
}

/* The driver decides the layout, so downstream's pools are of no use. */
static gboolean
gst_gray16_v4l2_src_decide_allocation (GstBaseSrc *src, GstQuery *query)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);

  self->video_meta = gst_query_find_allocation_meta (
      query, GST_VIDEO_META_API_TYPE, NULL);
  self->n_held = 0;
  for (guint i = gst_query_get_n_allocation_pools (query); i-- > 0;) {
    gst_query_parse_nth_allocation_pool (
        query, i, NULL, NULL, &self->n_held, NULL);
    gst_query_remove_nth_allocation_pool (query, i);
  }
  return TRUE;
}

static gboolean
gst_gray16_v4l2_src_query (GstBaseSrc *src, GstQuery *query)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  GstClockTime period;

  if (GST_QUERY_TYPE (query) != GST_QUERY_LATENCY)
    return gst_surface_binding_query (&self->binding, query) ||
        GST_BASE_SRC_CLASS (parent_class)->query (src, query);

  /* A frame is stamped when it starts, and arrives when it has been read out.
   */
  GST_OBJECT_LOCK (self);
  period = GST_CLOCK_TIME_IS_VALID (self->period) ? self->period :
                                                    GST_SECOND / 30;
  GST_OBJECT_UNLOCK (self);
  gst_query_set_latency (query, TRUE, period, GST_CAMERA_QUEUE_LENGTH * period);
  return TRUE;
}

static gboolean
gst_gray16_v4l2_src_unlock (GstBaseSrc *src)
{
  gst_poll_set_flushing (GST_GRAY16_V4L2_SRC (src)->poll, TRUE);
  return TRUE;
}

static gboolean
gst_gray16_v4l2_src_unlock_stop (GstBaseSrc *src)
{
  discard_until (GST_GRAY16_V4L2_SRC (src), get_monotonic_time ());
  gst_poll_set_flushing (GST_GRAY16_V4L2_SRC (src)->poll, FALSE);
  return TRUE;
}

static gboolean
gst_gray16_v4l2_src_start (GstBaseSrc *src)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  g_autofree gchar *path = NULL, *format = NULL;
  g_autoptr (GError) error = NULL;
  GstCamera *camera;

  g_object_get (self, "device", &path, "pixel-format", &format, NULL);
  camera = gst_camera_open (path ? path : DEFAULT_DEVICE, format, &error);
  if (!camera) {
    GST_SURFACE_POST_ERROR (self, error);
    return FALSE;
  }

  gst_poll_fd_init (&self->poll_fd);
  self->poll_fd.fd = camera->fd;
  gst_poll_add_fd (self->poll, &self->poll_fd);
  gst_poll_fd_ctl_read (self->poll, &self->poll_fd, TRUE);
  self->warned = FALSE;

  GST_OBJECT_LOCK (self);
  self->camera = camera;
  self->period = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
gst_gray16_v4l2_src_stop (GstBaseSrc *src)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (src);
  g_autoptr (GstCamera) camera = NULL;

  g_clear_pointer (&self->queue, gst_camera_queue_free);
  GST_OBJECT_LOCK (self);
  camera = g_steal_pointer (&self->camera);
  GST_OBJECT_UNLOCK (self);

  if (camera)
    gst_poll_remove_fd (self->poll, &self->poll_fd);
  return TRUE;
}

static GstStateChangeReturn
gst_gray16_v4l2_src_change_state (
    GstElement *element, GstStateChange transition)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (element);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    discard_until (self, get_monotonic_time ());
  else if (transition == GST_STATE_CHANGE_PLAYING_TO_PAUSED)
    discard_until (self, GST_CLOCK_TIME_NONE);
  return gst_surface_binding_change_state (&self->binding,
      GST_ELEMENT_CLASS (parent_class)->change_state, transition);
}

static void
gst_gray16_v4l2_src_set_property (
    GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (object);
  gchar **text = id == PROP_DEVICE ? &self->device : &self->pixel_format;

  if (gst_surface_binding_set_property (&self->binding, id, value))
    return;

  GST_OBJECT_LOCK (self);
  if (id == PROP_IO_MODE) {
    self->io_mode = g_value_get_enum (value);
  } else {
    g_free (*text);
    *text = g_value_dup_string (value);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_gray16_v4l2_src_get_property (
    GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (object);

  if (gst_surface_binding_get_property (&self->binding, id, value))
    return;

  GST_OBJECT_LOCK (self);
  if (id == PROP_IO_MODE)
    g_value_set_enum (value, self->io_mode);
  else
    g_value_set_string (
        value, id == PROP_DEVICE ? self->device : self->pixel_format);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_gray16_v4l2_src_finalize (GObject *object)
{
  GstGray16V4l2Src *self = GST_GRAY16_V4L2_SRC (object);

  g_free (self->device);
  g_free (self->pixel_format);
  gst_poll_free (self->poll);

  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_gray16_v4l2_src_class_init (GstGray16V4l2SrcClass *klass)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      GST_PARAM_MUTABLE_READY;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseSrcClass *src_class = GST_BASE_SRC_CLASS (klass);

  object_class->set_property = gst_gray16_v4l2_src_set_property;
  object_class->get_property = gst_gray16_v4l2_src_get_property;
  object_class->finalize = gst_gray16_v4l2_src_finalize;
  gst_surface_binding_install_properties (object_class, TRUE);
  g_object_class_install_property (object_class, PROP_DEVICE,
      g_param_spec_string ("device", "Device", "The camera's device file",
          DEFAULT_DEVICE, flags));
  g_object_class_install_property (object_class, PROP_PIXEL_FORMAT,
      g_param_spec_string ("pixel-format", "Pixel format",
          "A V4L2 fourcc, such as Y12 (NULL = the deepest grey one)", NULL,
          flags));
  g_object_class_install_property (object_class, PROP_IO_MODE,
      g_param_spec_enum ("io-mode", "I/O mode", "Where the driver puts frames",
          gst_gray16_v4l2_io_mode_get_type (), IO_AUTO, flags));
  gst_type_mark_as_plugin_api (gst_gray16_v4l2_io_mode_get_type (), 0);

  gst_element_class_set_static_metadata (element_class,
      "16-bit grey V4L2 source", "Source/Video",
      "Captures grey and depth formats of 10 to 16 bits", GST_SURFACE_AUTHOR);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_gray16_v4l2_src_change_state;

  src_class->start = gst_gray16_v4l2_src_start;
  src_class->stop = gst_gray16_v4l2_src_stop;
  src_class->get_caps = gst_gray16_v4l2_src_get_caps;
  src_class->negotiate = gst_gray16_v4l2_src_negotiate;
  src_class->set_caps = gst_gray16_v4l2_src_set_caps;
  src_class->decide_allocation = gst_gray16_v4l2_src_decide_allocation;
  src_class->query = gst_gray16_v4l2_src_query;
  src_class->unlock = gst_gray16_v4l2_src_unlock;
  src_class->unlock_stop = gst_gray16_v4l2_src_unlock_stop;
  GST_PUSH_SRC_CLASS (klass)->create = gst_gray16_v4l2_src_create;
}

static void
gst_gray16_v4l2_src_init (GstGray16V4l2Src *self)
{
  gst_surface_binding_init (&self->binding, GST_ELEMENT (self));
  self->poll = gst_poll_new (TRUE);
  self->device = g_strdup (DEFAULT_DEVICE);
  self->period = GST_CLOCK_TIME_NONE;
  gst_base_src_set_live (GST_BASE_SRC (self), TRUE);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (
      gst_gray16_v4l2_src_debug, "gray16v4l2src", 0, "16-bit grey V4L2 source");
  return gst_element_register (
      plugin, "gray16v4l2src", GST_RANK_NONE, gst_gray16_v4l2_src_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, surfacev4l2,
    "Capture of 16-bit grey video", plugin_init, VERSION, GST_LICENSE,
    GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
