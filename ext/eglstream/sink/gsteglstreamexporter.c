/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gsteglstreamexporter.h"

#include <gst/surface/memory/gstsurfacememory.h>
#include <gst/surface/element/gstsurfacelegend.h>
#include <gst/surface/element/gstsurfacemetadata.h>
#include <gst/surface/element/gstsurfacereadings.h>
#include <gst/surface/memory/gstsurfacework.h>

#define GST_CAT_DEFAULT gst_egl_stream_debug

/* An application's stream cannot be replaced when its slots run out, so
 * upstream's frames get only those that the copies can never need. */
#define MAX_KNOWN (GST_EGL_STREAM_MAX_SLOTS - GST_EGL_STREAM_MAX_LENT - 4)

#define PARAMS(self) (&(self)->dispatcher->params)

static void
drop_pools (GstEglStreamExporter *self)
{
  for (guint i = 0; i < GST_EGL_STREAM_N_TRANSPORTS; i++) {
    if (self->pools[i])
      gst_buffer_pool_set_active (self->pools[i], FALSE);
    gst_clear_object (&self->pools[i]);
  }
}

gboolean
gst_egl_stream_exporter_set_caps (
    GstEglStreamExporter *self, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) plain = gst_egl_stream_message_simplify_caps (caps);
  g_autofree gchar *text = gst_caps_to_string (plain);
  GstVideoInfo old = self->input.info, *info = &self->input.info;

  if (strlen (text) > GST_EGL_STREAM_MAX_TEXT)
    return GST_SURFACE_FAIL (error, STREAM, FORMAT,
        "The caps take %zu bytes as text, but at most %d can be sent",
        strlen (text), GST_EGL_STREAM_MAX_TEXT);
  if (!gst_surface_input_set_caps (&self->input, caps))
    return GST_SURFACE_FAIL (error, STREAM, FORMAT, "Invalid caps %s", text);

  if (info->finfo != old.finfo || info->width != old.width ||
      info->height != old.height) {
    if (self->has_lent && PARAMS (self)->route->eglstream) {
      self->input.info = old;
      return GST_SURFACE_FAIL (error, STREAM, FORMAT,
          "An application's EGLStream keeps its first format and size, %dx%d "
          "%s; convert the frames, or restart the sink with a new stream",
          old.width, old.height, GST_VIDEO_INFO_NAME (&old));
    }
    drop_pools (self);
  }

  if (!self->caps || !gst_caps_is_equal (plain, self->caps))
    self->generation++;
  gst_caps_replace (&self->caps, plain);
  return TRUE;
}

static GstSurfacePoolParams
get_pool_params (GstEglStreamExporter *self, GstEglStreamTransport transport)
{
  const GstEglStreamTransportOps *ops = gst_egl_stream_transport_get_ops (
      transport);

  return (GstSurfacePoolParams){
    .device = PARAMS (self)->route->device,
    .owner = GST_ELEMENT (self->sink),
    /* GStreamer's default, which spares a copy to a consumer without meta. */
    .pitch_align = transport == GST_EGL_STREAM_TRANSPORT_SHM ? 4 : 0,
    .one_pitch = ops->one_pitch,
    .new_surface = ops->new_surface,
  };
}

gboolean
gst_egl_stream_exporter_propose (GstEglStreamExporter *self,
    GstEglStreamTransport transport, GstQuery *query)
{
  GstSurfacePoolParams params = get_pool_params (self, transport);
  /* Those that wait, and the newest. Frames that consumers keep beyond these
   * are copies, if the pool runs low. */
  guint n_held =
      (PARAMS (self)->route->eglstream ? 1 : MAX (PARAMS (self)->window, 1)) +
      1 + gst_base_sink_is_last_sample_enabled (self->sink);

  params.unpadded = TRUE;
  /* Upstream is about to drop its pool, which a stream would keep allocated. */
  self->generation++;
  return gst_surface_pool_propose (&params, n_held, query);
}

/* Whatever is downstream of a consumer that writes has to be given the frame
 * itself, and may not know the video meta. */
static gboolean
needs_default_layout (
    GstEglStreamExporter *self, GstEglStreamTransport transport)
{
  return PARAMS (self)->writable && transport == GST_EGL_STREAM_TRANSPORT_SHM;
}

static gboolean
has_fitting_layout (GstEglStreamExporter *self, const GstSurfaceLayout *layout,
    GstEglStreamTransport transport)
{
  gsize pitch = layout->planes[0].pitch;
  GstSurfaceLayout standard;

  if (gst_egl_stream_transport_get_ops (transport)->one_pitch)
    return pitch == layout->planes[layout->n_planes - 1].pitch &&
        pitch % PARAMS (self)->route->device->pitch_align == 0;

  gst_surface_layout_init (&standard, &self->input.info);
  return !needs_default_layout (self, transport) ||
      gst_surface_layout_is_equal (layout, &standard);
}

/* Consumers must not get the last frame of a bounded pool, whoever has the
 * others. */
static gboolean
pool_can_spare (GstBufferPool *pool)
{
  GstBufferPoolAcquireParams at_once = {
    .flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT
  };
  g_autoptr (GstStructure) config = pool ? gst_buffer_pool_get_config (pool) :
                                           NULL;
  g_autoptr (GstBuffer) another = NULL;
  guint max = 0;

  if (config)
    gst_buffer_pool_config_get_params (config, NULL, NULL, NULL, &max);
  return max == 0 ||
      gst_buffer_pool_acquire_buffer (pool, &another, &at_once) == GST_FLOW_OK;
}

static gboolean
reserve_slot (GstEglStreamExporter *self, GstSurface *surface)
{
  if (!PARAMS (self)->route->eglstream)
    return TRUE;

  if (!self->known)
    self->known = g_ptr_array_new_with_free_func (
        (GDestroyNotify) gst_surface_unref);
  if (g_ptr_array_find (self->known, surface, NULL))
    return TRUE;
  if (self->known->len == MAX_KNOWN)
    return FALSE;
  g_ptr_array_add (self->known, gst_surface_ref (surface));
  return TRUE;
}

/* Marks the frame as lent, if it can be as it is. */
static gboolean
claim (GstEglStreamExporter *self, const GstSurfaceFrame *frame,
    GstEglStreamTransport transport)
{
  GstSurface *surface = frame->planes[0].surface;
  GstEglStreamStorage *storage =
      surface ? gst_egl_stream_storage_peek (surface) : NULL;
  GstBuffer *buffer = frame->buffer;
  gsize offset = 0;

  if (!storage || storage->transport != transport ||
      gst_surface_get_device (surface) != PARAMS (self)->route->device ||
      gst_buffer_n_memory (buffer) != 1 ||
      !gst_surface_memory_peek (gst_buffer_peek_memory (buffer, 0), &offset) ||
      offset != 0 ||
      !gst_surface_layout_is_equal (
          &frame->layout, gst_surface_get_layout (surface)) ||
      !has_fitting_layout (self, &frame->layout, transport))
    return FALSE;

  if (PARAMS (self)->writable &&
      !(gst_buffer_is_writable (buffer) &&
          gst_buffer_is_all_memory_writable (buffer)))
    return FALSE;

  /* A stream cannot carry one frame twice at a time, as imagefreeze would. */
  return pool_can_spare (buffer->pool) && reserve_slot (self, surface) &&
      g_atomic_int_compare_and_exchange (&storage->lent, FALSE, TRUE);
}

static GstBufferPool *
get_pool (GstEglStreamExporter *self, GstEglStreamTransport transport)
{
  GstSurfacePoolParams params = get_pool_params (self, transport);
  GstStructure *config;
  GstBufferPool *pool;

  if (self->pools[transport])
    return self->pools[transport];

  pool = gst_surface_pool_new (&params);
  config = gst_buffer_pool_get_config (pool);
  gst_buffer_pool_config_set_params (config, self->caps, 0, 0, 0);
  if (!needs_default_layout (self, transport))
    gst_buffer_pool_config_add_option (
        config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (pool, config))
    gst_buffer_pool_set_active (pool, TRUE);
  return self->pools[transport] = pool;
}

static GstBuffer *
copy (GstEglStreamExporter *self, const GstSurfaceFrame *in,
    GstEglStreamTransport transport, GError **error)
{
  const GstVideoInfo *info = &self->input.info;
  g_autoptr (GstBuffer) buffer = NULL;
  g_auto (GstSurfaceFrame) out = { NULL };

  GST_LOG_OBJECT (self->sink, "copying %" GST_PTR_FORMAT, in->buffer);
  if (gst_buffer_pool_acquire_buffer (
          get_pool (self, transport), &buffer, NULL) != GST_FLOW_OK) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
        "Could not allocate a frame to share");
    return NULL;
  }
  if (!gst_surface_frame_open (&out, buffer, info, 0, GST_MAP_WRITE, error) ||
      !gst_surface_frame_copy (&out, in, error))
    return NULL;

  gst_surface_buffer_copy_metadata (buffer, info, in->buffer, info);
  g_atomic_int_set (
      &gst_egl_stream_storage_peek (out.planes[0].surface)->lent, TRUE);
  return g_steal_pointer (&buffer);
}

static gboolean
is_complete (GstEglStreamLoan *loan)
{
  const GstEglStreamTransport shm = GST_EGL_STREAM_TRANSPORT_SHM;

  return loan->buffers[shm] &&
      !gst_surface_is_on_device (
          gst_egl_stream_loan_get_surface (loan, shm), 0) &&
      !gst_surface_buffer_has_legend (loan->buffers[shm]) &&
      !gst_surface_buffer_iterate_readings (
          loan->buffers[shm], &(gpointer){ NULL });
}

GstEglStreamLoan *
gst_egl_stream_exporter_lend (GstEglStreamExporter *self, GstBuffer *buffer,
    guint transports, GError **error)
{
  g_autoptr (GstEglStreamLoan) loan = gst_egl_stream_loan_new (
      self->dispatcher);
  g_auto (GstSurfaceFrame) frame = { NULL };

  if (!gst_surface_input_open (
          &self->input, self->binding, buffer, &frame, error))
    return NULL;

  for (guint i = 0; i < GST_EGL_STREAM_N_TRANSPORTS; i++) {
    if (!(transports & (1u << i)))
      continue;

    loan->buffers[i] = claim (self, &frame, i) ? gst_buffer_ref (buffer) :
                                                 copy (self, &frame, i, error);
    if (!loan->buffers[i])
      return NULL;
    if (i == GST_EGL_STREAM_TRANSPORT_EGLSTREAM)
      gst_surface_expect_reader (gst_egl_stream_loan_get_surface (loan, i));
    /* It comes back with whatever the consumer has written. */
    if (PARAMS (self)->writable)
      GST_BUFFER_FLAG_UNSET (loan->buffers[i], GST_BUFFER_FLAG_GAP);
  }

  loan->is_complete = is_complete (loan);
  loan->caps = gst_caps_ref (self->caps);
  loan->generation = self->generation;
  self->has_lent = TRUE;
  return g_steal_pointer (&loan);
}

void
gst_egl_stream_exporter_clear (GstEglStreamExporter *self)
{
  drop_pools (self);
  gst_surface_input_clear (&self->input);
  gst_clear_caps (&self->caps);
  g_clear_pointer (&self->known, g_ptr_array_unref);
  *self = (GstEglStreamExporter){ NULL };
}
