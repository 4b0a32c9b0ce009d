/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An element's tie to a device: the common properties, the choice of device,
 * and its sharing through GstContext. Any element can embed one. */

#pragma once

#include <gst/surface/device/gstsurfacedevice.h>
#include <gst/surface/device/gstsurfacelane.h>

G_BEGIN_DECLS

/* A context whose "device" field is a GstSurfaceDevice. */
#define GST_SURFACE_DEVICE_CONTEXT_TYPE "gst.surface.device"
GstContext *gst_surface_device_context_new (GstSurfaceDevice *device);

/* An element's own properties start at GST_SURFACE_PROP_LAST. */
enum
{
  GST_SURFACE_PROP_BACKEND = 1,
  GST_SURFACE_PROP_DEVICE_ID,
  GST_SURFACE_PROP_ACTIVE_BACKEND,
  GST_SURFACE_PROP_PITCH_ALIGN,
  GST_SURFACE_PROP_MEMORY_ROUTE,
  GST_SURFACE_PROP_LAST
};

typedef struct
{
  GstElement *element;

  /* How backend=auto chooses; the element sets these after init. */
  gboolean cheap; /* the work costs less than a transfer: go where frames are */
  gboolean any_opencl; /* an OpenCL device will do even if it is no GPU */
  /* Optional: says why a device is of no use to the element. */
  gboolean (*accept) (
      GstElement *element, GstSurfaceDevice *device, GError **error);

  /* Written under the element's object lock. The device changes only in state
   * changes and in gst_surface_binding_follow(). */
  GstSurfaceBackend backend;
  gint device_id;
  guint pitch_align;
  GstSurfaceDevice *device;
  const gchar *input_route, *output_route;
  GstSurfaceLane *lane;
} GstSurfaceBinding;

/* For the memory-route property. @route is a static string, or NULL. */
void gst_surface_binding_set_route (
    GstSurfaceBinding *binding, GstPadDirection side, const gchar *route);

void gst_surface_binding_install_properties (
    GObjectClass *klass, gboolean allocates);

/* These return FALSE for a property that is not theirs. */
gboolean gst_surface_binding_set_property (
    GstSurfaceBinding *binding, guint id, const GValue *value);
gboolean gst_surface_binding_get_property (
    GstSurfaceBinding *binding, guint id, GValue *value);

/* Defines prefix_set_property() and prefix_get_property() for a Type whose only
 * properties are those of its member `binding`. */
#define GST_SURFACE_BINDING_DEFINE_PROPERTIES(Type, prefix)              \
  static void prefix##_set_property (                                    \
      GObject *object, guint id, const GValue *value, GParamSpec *pspec) \
  {                                                                      \
    if (!gst_surface_binding_set_property (                              \
            &((Type *) object)->binding, id, value))                     \
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);             \
  }                                                                      \
  static void prefix##_get_property (                                    \
      GObject *object, guint id, GValue *value, GParamSpec *pspec)       \
  {                                                                      \
    if (!gst_surface_binding_get_property (                              \
            &((Type *) object)->binding, id, value))                     \
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);             \
  }

void gst_surface_binding_init (GstSurfaceBinding *binding, GstElement *element);

typedef GstStateChangeReturn (*GstSurfaceChangeStateFunc) (
    GstElement *element, GstStateChange transition);

/* The element's change_state: calls @chain_up, and has a device from
 * before READY to PAUSED until after PAUSED to READY, or posts an error. */
GstStateChangeReturn gst_surface_binding_change_state (
    GstSurfaceBinding *binding, GstSurfaceChangeStateFunc chain_up,
    GstStateChange transition);

/* Answers a context query on any pad; FALSE for every other query. */
gboolean gst_surface_binding_query (
    GstSurfaceBinding *binding, GstQuery *query);

/* A reference to the device, or NULL, for use outside the streaming thread. */
GstSurfaceDevice *gst_surface_binding_get_device (GstSurfaceBinding *binding);

/* For the streaming thread: the element's lane on its device, which is that of
 * the element upstream if there is one. NULL on the host. */
GstSurfaceLane *gst_surface_binding_get_lane (GstSurfaceBinding *binding);

/* Moves to the device where a frame is (NULL for the host), if the properties
 * allow and that saves a transfer. Returns TRUE if the device changed. */
gboolean gst_surface_binding_follow (
    GstSurfaceBinding *binding, GstSurfaceDevice *device);

/* A device that can give memory of some kind and that the properties allow,
 * shared with the neighbours if they have one, or NULL: for a cheap element
 * whose peer takes no plain memory. */
GstSurfaceDevice *gst_surface_binding_find_for_kinds (
    GstSurfaceBinding *binding);

G_END_DECLS
