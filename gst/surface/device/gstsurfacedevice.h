/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Devices: one object for each GPU, or CUDA context, in the process. */

#pragma once

#include "gstsurfacebackend.h"

G_BEGIN_DECLS

#define GST_TYPE_SURFACE_BACKEND (gst_surface_backend_get_type ())
GType gst_surface_backend_get_type (void);
const gchar *gst_surface_backend_get_name (GstSurfaceBackend backend);

#define GST_TYPE_SURFACE_DEVICE (gst_surface_device_get_type ())
GType gst_surface_device_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSurfaceDevice, gst_object_unref)

/* Opens device @index (-1 chooses, a GPU first) of a named backend. The build's
 * list of backends implements this. */
GstSurfaceDevice *gst_surface_device_open (
    GstSurfaceBackend backend, gint index, GError **error);

/* Whether @device can run our ops, and whether it can compile source code. Each
 * tries it, as a driver may be too old for either. */
gboolean gst_surface_device_check_ops (
    GstSurfaceDevice *device, GError **error);
gboolean gst_surface_device_check_compiler (
    GstSurfaceDevice *device, GError **error);

/* For backends: the live device of @type for @key, else what @create gives. */
typedef GstSurfaceDevice *(*GstSurfaceDeviceCreateFunc) (
    gpointer key, GError **error);
GstSurfaceDevice *gst_surface_device_lookup (GType type, gpointer key,
    GstSurfaceDeviceCreateFunc create, GError **error);

G_END_DECLS
