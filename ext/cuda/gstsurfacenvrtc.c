/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "gstsurfacenvrtc.h"

#include <gmodule.h>
#include <gst/surface/device/gstsurfaceerror.h>

/* Declared here, as NVRTC's header is a separate package. 0 is success. */
typedef gint (*GetSizeFunc) (gpointer program, gsize *size);
typedef gint (*GetDataFunc) (gpointer program, gchar *data);

static struct
{
  gint (*CreateProgram) (gpointer *program, const gchar *source,
      const gchar *name, gint n_headers, const gchar *const *headers,
      const gchar *const *names);
  gint (*DestroyProgram) (gpointer *program);
  gint (*CompileProgram) (
      gpointer program, gint n_options, const gchar *const *options);
  gint (*GetNumSupportedArchs) (gint *count);
  gint (*GetSupportedArchs) (gint *architectures);
  const gchar *(*GetErrorString) (gint result);
  GetSizeFunc GetProgramLogSize, GetCUBINSize, GetPTXSize;
  GetDataFunc GetProgramLog, GetCUBIN, GetPTX;
} nvrtc;

static GModule *
open_library (void)
{
  static const gchar *const names[] = { "libnvrtc.so.13", "libnvrtc.so.12",
    "libnvrtc.so.11.2", "libnvrtc.so", "/usr/local/cuda/lib64/libnvrtc.so" };
  const gchar *chosen = g_getenv ("GST_SURFACE_NVRTC");
  GModule *module = NULL;

  if (chosen)
    return g_module_open (chosen, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  for (guint i = 0; i < G_N_ELEMENTS (names) && !module; i++)
    module = g_module_open (names[i], G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  return module;
}

static gboolean
load_library (void)
{
  GModule *module = open_library ();

#define LOAD(name) \
  g_module_symbol (module, "nvrtc" #name, (gpointer *) &nvrtc.name)
  return module && LOAD (CreateProgram) && LOAD (DestroyProgram) &&
      LOAD (CompileProgram) && LOAD (GetNumSupportedArchs) &&
      LOAD (GetSupportedArchs) && LOAD (GetErrorString) &&
      LOAD (GetProgramLogSize) && LOAD (GetProgramLog) && LOAD (GetCUBINSize) &&
      LOAD (GetCUBIN) && LOAD (GetPTXSize) && LOAD (GetPTX);
#undef LOAD
}

static gboolean
load_once (GError **error)
{
  static gboolean loaded;
  static gsize once;

  if (g_once_init_enter (&once)) {
    loaded = load_library ();
    g_once_init_leave (&once, 1);
  }
  return loaded ||
      GST_SURFACE_FAIL (error, RESOURCE, NOT_FOUND,
          "Compiling for CUDA needs NVRTC 11.2 or later; install libnvrtc (the "
          "cuda-nvrtc or libnvrtc package), or name it in GST_SURFACE_NVRTC");
}

/* The newest architecture that NVRTC knows, up to @limit. */
static gint
best_architecture (gint limit)
{
  g_autofree gint *known = NULL;
  gint count = 0, best = 0;

  nvrtc.GetNumSupportedArchs (&count);
  known = g_new0 (gint, count + 1);
  nvrtc.GetSupportedArchs (known);
  for (gint i = 0; i < count; i++) {
    if (known[i] <= limit)
      best = MAX (best, known[i]);
  }
  return best;
}

static gchar *
fetch (gpointer program, GetSizeFunc get_size, GetDataFunc get_data)
{
  gsize size = 0;
  gchar *data;

  get_size (program, &size);
  data = g_malloc0 (size + 1);
  get_data (program, data);
  return data;
}

gchar *
gst_surface_nvrtc_compile (
    const gchar *source, gint architecture, GError **error)
{
  g_autofree gchar *target = NULL;
  gpointer program = NULL;
  gchar *image = NULL;
  gint best, result;

  if (!load_once (error))
    return NULL;

  best = best_architecture (architecture);
  if (best == 0) {
    g_set_error (error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "This NVRTC no longer compiles for sm_%d; install an older one",
        architecture);
    return NULL;
  }

  /* Machine code where possible: it also loads on a driver older than NVRTC. */
  target = g_strdup_printf (
      "-arch=%s_%d", best == architecture ? "sm" : "compute", best);
  result = nvrtc.CreateProgram (&program, source, "kernel.cu", 0, NULL, NULL);
  if (result != 0) {
    g_set_error (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
        "NVRTC could not start: %s", nvrtc.GetErrorString (result));
    return NULL;
  }

  result = nvrtc.CompileProgram (program, 2,
      (const gchar *[]){ target, "--device-as-default-execution-space" });
  if (result != 0) {
    g_autofree gchar *log = fetch (
        program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog);
    g_autofree gchar *text = g_utf8_make_valid (
        *log ? log : nvrtc.GetErrorString (result), -1);

    g_set_error_literal (error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
        g_strstrip (text));
  } else if (best == architecture) {
    image = fetch (program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN);
  } else {
    image = fetch (program, nvrtc.GetPTXSize, nvrtc.GetPTX);
  }

  nvrtc.DestroyProgram (&program);
  return image;
}
