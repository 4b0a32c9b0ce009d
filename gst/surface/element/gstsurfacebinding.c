/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacebinding.h"
#include <gst/surface/device/gstsurfaceerror.h>
#include <gst/surface/device/gstsurfacerelease.h>
#include <gst/surface/device/gstsurfacedebug.h>
#include <gst/surface/memory/gstsurfacekind.h>

#define GST_CAT_DEFAULT gst_surface_debug_category ()

#define MAX_PITCH_ALIGN 65536

/* A context with a "lane", and its "device". */
#define LANE_CONTEXT_TYPE "gst.surface.lane"

GstContext *
gst_surface_device_context_new (GstSurfaceDevice *device)
{
  GstContext *context = gst_context_new (GST_SURFACE_DEVICE_CONTEXT_TYPE, TRUE);

  gst_structure_set (gst_context_writable_structure (context), "device",
      GST_TYPE_SURFACE_DEVICE, device, NULL);
  return context;
}

void
gst_surface_binding_install_properties (GObjectClass *klass, gboolean allocates)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
      GST_PARAM_MUTABLE_READY;

  g_object_class_install_property (klass, GST_SURFACE_PROP_BACKEND,
      g_param_spec_enum ("backend", "Backend",
          "What does the work; a named backend never falls back",
          GST_TYPE_SURFACE_BACKEND, GST_SURFACE_BACKEND_AUTO, flags));
  g_object_class_install_property (klass, GST_SURFACE_PROP_DEVICE_ID,
      g_param_spec_int ("device-id", "Device ID",
          "Which device of the backend (-1 = choose)", -1, G_MAXINT, -1,
          flags));
  g_object_class_install_property (klass, GST_SURFACE_PROP_ACTIVE_BACKEND,
      g_param_spec_enum ("active-backend", "Active backend",
          "What is running (auto = nothing yet)", GST_TYPE_SURFACE_BACKEND,
          GST_SURFACE_BACKEND_AUTO, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, GST_SURFACE_PROP_MEMORY_ROUTE,
      g_param_spec_string ("memory-route", "Memory route",
          "How the NVMM output, or else input, is reached: egl-image, "
          "cuda-buffer, cuda-pointer or cpu-mapping (NULL = there is none)",
          NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  if (allocates)
    g_object_class_install_property (klass, GST_SURFACE_PROP_PITCH_ALIGN,
        g_param_spec_uint ("pitch-align", "Pitch alignment",
            "Alignment of output rows in bytes, for a peer that takes "
            "GstVideoMeta (0 = choose, 1 = tight)",
            0, MAX_PITCH_ALIGN, 0, flags));
}

gboolean
gst_surface_binding_set_property (
    GstSurfaceBinding *self, guint id, const GValue *value)
{
  GST_OBJECT_LOCK (self->element);
  if (id == GST_SURFACE_PROP_BACKEND)
    self->backend = g_value_get_enum (value);
  else if (id == GST_SURFACE_PROP_DEVICE_ID)
    self->device_id = g_value_get_int (value);
  else if (id == GST_SURFACE_PROP_PITCH_ALIGN)
    self->pitch_align = g_value_get_uint (value);
  GST_OBJECT_UNLOCK (self->element);

  return id < GST_SURFACE_PROP_LAST;
}

gboolean
gst_surface_binding_get_property (
    GstSurfaceBinding *self, guint id, GValue *value)
{
  GST_OBJECT_LOCK (self->element);
  if (id == GST_SURFACE_PROP_BACKEND)
    g_value_set_enum (value, self->backend);
  else if (id == GST_SURFACE_PROP_DEVICE_ID)
    g_value_set_int (value, self->device_id);
  else if (id == GST_SURFACE_PROP_ACTIVE_BACKEND)
    g_value_set_enum (
        value, self->device ? self->device->backend : GST_SURFACE_BACKEND_AUTO);
  else if (id == GST_SURFACE_PROP_PITCH_ALIGN)
    g_value_set_uint (value, self->pitch_align);
  else if (id == GST_SURFACE_PROP_MEMORY_ROUTE)
    g_value_set_string (
        value, self->output_route ? self->output_route : self->input_route);
  GST_OBJECT_UNLOCK (self->element);

  return id < GST_SURFACE_PROP_LAST;
}

void
gst_surface_binding_set_route (
    GstSurfaceBinding *self, GstPadDirection side, const gchar *route)
{
  const gchar **slot = side == GST_PAD_SRC ? &self->output_route :
                                             &self->input_route;

  /* The streaming thread is the only one that writes it. */
  if (*slot == route)
    return;

  GST_OBJECT_LOCK (self->element);
  *slot = route;
  GST_OBJECT_UNLOCK (self->element);
  g_object_notify (G_OBJECT (self->element), "memory-route");
}

void
gst_surface_binding_init (GstSurfaceBinding *self, GstElement *element)
{
  *self = (GstSurfaceBinding){ .element = element, .device_id = -1 };
}

GstSurfaceDevice *
gst_surface_binding_get_device (GstSurfaceBinding *self)
{
  GstSurfaceDevice *device;

  GST_OBJECT_LOCK (self->element);
  device = self->device ? gst_object_ref (self->device) : NULL;
  GST_OBJECT_UNLOCK (self->element);

  return device;
}

static gboolean
ask_for_lane (GstElement *element, GstPad *pad, gpointer data)
{
  GstSurfaceBinding *found = data;
  g_autoptr (GstQuery) query = gst_query_new_context (LANE_CONTEXT_TYPE);
  g_autoptr (GstSurfaceDevice) device = NULL;
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  if (context &&
      gst_structure_get (gst_context_get_structure (context), "device",
          GST_TYPE_SURFACE_DEVICE, &device, NULL) &&
      device == found->device)
    gst_structure_get (gst_context_get_structure (context), "lane",
        GST_TYPE_SURFACE_LANE, &found->lane, NULL);
  return found->lane == NULL;
}

GstSurfaceLane *
gst_surface_binding_get_lane (GstSurfaceBinding *self)
{
  GstSurfaceBinding found = { .device = self->device };

  if (self->lane || !self->device || gst_surface_device_is_host (self->device))
    return self->lane;

  gst_element_foreach_sink_pad (self->element, ask_for_lane, &found);
  if (!found.lane)
    found.lane = gst_surface_lane_new (self->device);

  GST_OBJECT_LOCK (self->element);
  self->lane = found.lane;
  GST_OBJECT_UNLOCK (self->element);

  return self->lane;
}

static GstContext *
lane_context_new (GstSurfaceBinding *self)
{
  GstContext *context = NULL;

  GST_OBJECT_LOCK (self->element);
  if (self->lane) {
    context = gst_context_new (LANE_CONTEXT_TYPE, FALSE);
    /* Fields are freed in order, and the lane needs its device. */
    gst_structure_set (gst_context_writable_structure (context), "lane",
        GST_TYPE_SURFACE_LANE, self->lane, "device", GST_TYPE_SURFACE_DEVICE,
        self->device, NULL);
  }
  GST_OBJECT_UNLOCK (self->element);

  return context;
}

static void
leave_lane (GstSurfaceBinding *self)
{
  GstSurfaceLane *lane;

  GST_OBJECT_LOCK (self->element);
  lane = g_steal_pointer (&self->lane);
  GST_OBJECT_UNLOCK (self->element);

  if (lane) {
    gst_surface_lane_finish (lane, NULL);
    gst_surface_lane_unref (lane);
  } else if (self->device) {
    gst_surface_release_settle (self->device);
  }
}

static void
set_device (GstSurfaceBinding *self, GstSurfaceDevice *device)
{
  GstSurfaceDevice *old;

  if (device != self->device)
    leave_lane (self);

  GST_OBJECT_LOCK (self->element);
  old = self->device;
  self->device = device ? gst_object_ref (device) : NULL;
  GST_OBJECT_UNLOCK (self->element);

  if (device && device != old) {
    GST_INFO_OBJECT (self->element, "running on %s", device->description);
    g_object_notify (G_OBJECT (self->element), "active-backend");
  }
  gst_clear_object (&old);
}

/* The properties as they are now. */
static GstSurfaceBinding
snapshot (GstSurfaceBinding *self)
{
  GstSurfaceBinding copy;

  GST_OBJECT_LOCK (self->element);
  copy = *self;
  GST_OBJECT_UNLOCK (self->element);

  return copy;
}

static gboolean
allows (const GstSurfaceBinding *wish, GstSurfaceDevice *device)
{
  return (wish->backend == GST_SURFACE_BACKEND_AUTO ||
             wish->backend == device->backend) &&
      (wish->device_id < 0 || wish->device_id == device->index) &&
      (!wish->accept || wish->accept (wish->element, device, NULL));
}

/* The memory kind whose elements share contexts of @type, if it is there. */
static const GstSurfaceKind *
find_kind (const gchar *type)
{
  for (guint i = 0; gst_surface_kinds[i]; i++) {
    if (g_strcmp0 (gst_surface_kinds[i]->context_type, type) == 0)
      return gst_surface_kinds[i]->load () ? gst_surface_kinds[i] : NULL;
  }
  return NULL;
}

static GstSurfaceDevice *
device_from_context (const GstSurfaceBinding *wish, const GstContext *context)
{
  GstSurfaceDevice *device = NULL;
  const GstSurfaceKind *kind;

  if (!context)
    return NULL;

  kind = find_kind (gst_context_get_context_type (context));
  if (gst_context_has_context_type (context, GST_SURFACE_DEVICE_CONTEXT_TYPE))
    gst_structure_get (gst_context_get_structure (context), "device",
        GST_TYPE_SURFACE_DEVICE, &device, NULL);
  else if (kind)
    device = kind->device_from_context (context);

  if (device && !allows (wish, device))
    gst_clear_object (&device);
  return device;
}

static GstSurfaceDevice *
find_given (const GstSurfaceBinding *wish, const gchar *type)
{
  g_autoptr (GstContext) context = gst_element_get_context (
      wish->element, type);

  return device_from_context (wish, context);
}

typedef struct
{
  const GstSurfaceBinding *wish;
  const gchar *type;
  GstSurfaceDevice *device;
} Search;

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer data)
{
  Search *search = data;
  g_autoptr (GstQuery) query = gst_query_new_context (search->type);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  search->device = device_from_context (search->wish, context);
  return search->device == NULL;
}

/* What the application set comes first, then the neighbours, then what a bin or
 * the application answers when asked. */
static GstSurfaceDevice *
find_shared (const GstSurfaceBinding *wish)
{
  g_autoptr (GPtrArray) types = g_ptr_array_new ();
  Search search = { .wish = wish };

  g_ptr_array_add (types, (gpointer) GST_SURFACE_DEVICE_CONTEXT_TYPE);
  for (guint i = 0; gst_surface_kinds[i]; i++) {
    if (gst_surface_kinds[i]->context_type &&
        (wish->backend == GST_SURFACE_BACKEND_AUTO ||
            gst_surface_kind_suits (gst_surface_kinds[i], wish->backend)))
      g_ptr_array_add (types, (gpointer) gst_surface_kinds[i]->context_type);
  }

  for (guint i = 0; i < types->len && !search.device; i++)
    search.device = find_given (wish, types->pdata[i]);

  for (guint i = 0; i < types->len && !search.device; i++) {
    search.type = types->pdata[i];
    gst_element_foreach_src_pad (wish->element, ask_peer, &search);
    if (!search.device)
      gst_element_foreach_sink_pad (wish->element, ask_peer, &search);
  }

  for (guint i = 0; i < types->len && !search.device; i++) {
    gst_element_post_message (wish->element,
        gst_message_new_need_context (
            GST_OBJECT (wish->element), types->pdata[i]));
    search.device = find_given (wish, types->pdata[i]);
  }
  return search.device;
}

static GstSurfaceDevice *
open_accepted (const GstSurfaceBinding *wish, GstSurfaceBackend backend,
    gint index, GError **error)
{
  GstSurfaceDevice *device = gst_surface_device_open (backend, index, error);

  if (device && !gst_surface_device_check_ops (device, error))
    gst_clear_object (&device);
  if (device && wish->accept && !wish->accept (wish->element, device, error))
    gst_clear_object (&device);
  return device;
}

static GstSurfaceDevice *
open_best (const GstSurfaceBinding *wish, GError **error)
{
  g_autoptr (GString) reasons = g_string_new ("No backend can be used");

  for (GstSurfaceBackend backend = GST_SURFACE_BACKEND_CUDA;
       backend <= GST_SURFACE_BACKEND_CPU; backend++) {
    g_autoptr (GError) reason = NULL;
    g_autoptr (GstSurfaceDevice) device = open_accepted (
        wish, backend, -1, &reason);

    if (!device) {
      GST_INFO_OBJECT (wish->element, "%s", reason->message);
      g_string_append_printf (reasons, ". %s", reason->message);
    } else if (device->is_gpu || wish->any_opencl ||
        backend == GST_SURFACE_BACKEND_CPU) {
      /* device-id picks within the chosen backend; it does not pick another. */
      return wish->device_id < 0 ?
          g_steal_pointer (&device) :
          open_accepted (wish, backend, wish->device_id, error);
    }
  }

  g_set_error_literal (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, reasons->str);
  return NULL;
}

static GstSurfaceDevice *
choose_device (const GstSurfaceBinding *wish, GError **error)
{
  GstSurfaceDevice *device;

  if (wish->cheap && wish->backend == GST_SURFACE_BACKEND_AUTO)
    return gst_surface_device_open (GST_SURFACE_BACKEND_CPU, -1, error);

  device = find_shared (wish);
  if (device)
    return device;
  if (wish->backend == GST_SURFACE_BACKEND_AUTO)
    return open_best (wish, error);
  return open_accepted (wish, wish->backend, wish->device_id, error);
}

static gboolean
bind_device (GstSurfaceBinding *self)
{
  GstSurfaceBinding wish = snapshot (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstSurfaceDevice) device = choose_device (&wish, &error);

  if (!device)
    GST_SURFACE_POST_ERROR (self->element, error);
  set_device (self, device);
  return device != NULL;
}

GstStateChangeReturn
gst_surface_binding_change_state (GstSurfaceBinding *self,
    GstSurfaceChangeStateFunc chain_up, GstStateChange transition)
{
  gboolean named = snapshot (self).backend != GST_SURFACE_BACKEND_AUTO;
  /* Elements start from the sink upwards. A named backend opens a step early,
   * so that an automatic neighbour on either side can follow it. */
  gboolean opens = transition == GST_STATE_CHANGE_READY_TO_PAUSED ||
      (transition == GST_STATE_CHANGE_NULL_TO_READY && named);
  GstStateChangeReturn ret;

  if (opens && !bind_device (self))
    return GST_STATE_CHANGE_FAILURE;

  ret = chain_up (self->element, transition);

  if (GST_STATE_TRANSITION_NEXT (transition) == GST_STATE_NULL ||
      (opens && ret == GST_STATE_CHANGE_FAILURE) ||
      (transition == GST_STATE_CHANGE_PAUSED_TO_READY && !named))
    set_device (self, NULL);
  else if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    leave_lane (self);
  return ret;
}

gboolean
gst_surface_binding_query (GstSurfaceBinding *self, GstQuery *query)
{
  g_autoptr (GstSurfaceDevice) device = NULL;
  g_autoptr (GstContext) context = NULL;
  const GstSurfaceKind *kind;
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT)
    return FALSE;

  device = gst_surface_binding_get_device (self);
  /* A cheap element is on the CPU only for want of a reason to be elsewhere. */
  if (!device ||
      (self->cheap && snapshot (self).backend == GST_SURFACE_BACKEND_AUTO &&
          gst_surface_device_is_host (device)))
    return FALSE;

  gst_query_parse_context_type (query, &type);
  kind = find_kind (type);
  if (g_str_equal (type, GST_SURFACE_DEVICE_CONTEXT_TYPE))
    context = gst_surface_device_context_new (device);
  else if (g_str_equal (type, LANE_CONTEXT_TYPE))
    context = lane_context_new (self);
  else if (kind)
    context = kind->context_new (device);

  if (context)
    gst_query_set_context (query, context);
  return context != NULL;
}

gboolean
gst_surface_binding_follow (GstSurfaceBinding *self, GstSurfaceDevice *device)
{
  g_autoptr (GstSurfaceDevice) cpu = NULL;
  GstSurfaceBinding wish;

  if (device == self->device ||
      (!device && (!self->cheap || gst_surface_device_is_host (self->device))))
    return FALSE;

  wish = snapshot (self);
  if (!device) {
    device = cpu = gst_surface_device_open (GST_SURFACE_BACKEND_CPU, -1, NULL);
    wish.device_id = -1;
  }
  if (!allows (&wish, device))
    return FALSE;

  set_device (self, device);
  return TRUE;
}

GstSurfaceDevice *
gst_surface_binding_find_for_kinds (GstSurfaceBinding *self)
{
  GstSurfaceDevice *device = NULL;

  for (guint i = 0; !device && gst_surface_kinds[i]; i++) {
    GstSurfaceBinding wish = snapshot (self);

    if (wish.backend == GST_SURFACE_BACKEND_AUTO)
      wish.backend = gst_surface_kinds[i]->backend;
    if (gst_surface_kind_suits (gst_surface_kinds[i], wish.backend))
      device = choose_device (&wish, NULL);
  }
  return device;
}
