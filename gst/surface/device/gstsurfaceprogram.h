/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* GPU code, loaded on one device. */

#pragma once

#include "gstsurfacedevice.h"

G_BEGIN_DECLS

typedef struct _GstSurfaceProgram GstSurfaceProgram;

/* Compiles or loads @code, which need not outlive the call. @device must
 * outlive the program. A compile error is GST_LIBRARY_ERROR_SETTINGS, and its
 * message is the compiler's log. */
GstSurfaceProgram *gst_surface_program_new (
    GstSurfaceDevice *device, const SurfaceCode *code, GError **error);

/* Waits for the device's work first. */
void gst_surface_program_free (GstSurfaceProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstSurfaceProgram, gst_surface_program_free)

/* The backend's handle of an entry point, which the program owns. */
gpointer gst_surface_program_get_function (
    GstSurfaceProgram *program, const gchar *name, GError **error);

/* The program for static @code, which @device loads once and owns. */
GstSurfaceProgram *gst_surface_device_get_program (
    GstSurfaceDevice *device, const SurfaceCode *code, GError **error);

G_END_DECLS
