/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The text of a user's kernel, in the one form that every compiler takes. */

#pragma once

#include <gst/gst.h>

G_BEGIN_DECLS

typedef enum
{
  GST_KERNEL_LANGUAGE_PORTABLE,
  GST_KERNEL_LANGUAGE_OPENCL,
  GST_KERNEL_LANGUAGE_CUDA
} GstKernelLanguage;

/* Immutable and reference-counted. */
typedef struct
{
  GstKernelLanguage language;
  gchar *name; /* what messages call it */
  gchar *text; /* UTF-8, with LF line ends and no byte-order mark */
} GstKernelSource;

/* Reads the file at @location, or else takes @text. */
GstKernelSource *gst_kernel_source_new (GstKernelLanguage language,
    const gchar *location, const gchar *text, GError **error);

GstKernelSource *gst_kernel_source_ref (GstKernelSource *source);
void gst_kernel_source_unref (GstKernelSource *source);

G_END_DECLS
