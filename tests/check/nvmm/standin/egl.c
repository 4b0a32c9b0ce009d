/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "egl.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <gmodule.h>

/* From GL's headers, which nothing else here needs. */
enum
{
  GL_UNPACK_ALIGNMENT = 0x0cf5,
  GL_TEXTURE_2D = 0x0de1,
  GL_UNSIGNED_BYTE = 0x1401,
  GL_RED = 0x1903,
  GL_RGBA = 0x1908,
  GL_RGBA8 = 0x8058,
  GL_R8 = 0x8229
};

static PFNEGLGETPROCADDRESSPROC get_address;

#define EGL(name, upper) ((PFNEGL##upper##PROC) get_address ("egl" #name))
#define GL(name, ...) ((void (*) (__VA_ARGS__)) get_address ("gl" #name))

static EGLDisplay
open_display (gint cuda_device)
{
  GModule *module = g_module_open ("libEGL.so.1", G_MODULE_BIND_LOCAL);
  EGLDeviceEXT devices[64];
  EGLint n_devices = 0;

  if (!module ||
      !g_module_symbol (module, "eglGetProcAddress", (gpointer *) &get_address))
    return NULL;

  EGL (QueryDevicesEXT, QUERYDEVICESEXT) (64, devices, &n_devices);
  for (gint i = 0; i < n_devices; i++) {
    EGLDisplay display;
    EGLAttrib index;

    if (!EGL (QueryDeviceAttribEXT, QUERYDEVICEATTRIBEXT) (
            devices[i], EGL_CUDA_DEVICE_NV, &index) ||
        index != cuda_device)
      continue;

    display = EGL (GetPlatformDisplayEXT, GETPLATFORMDISPLAYEXT) (
        EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
    if (EGL (Initialize, INITIALIZE) (display, NULL, NULL))
      return display;
  }
  return NULL;
}

StandInEglImage *
stand_in_egl_image_new (gint cuda_device, guint width, guint height,
    guint pixel_bytes, const guint8 *pixels)
{
  static const EGLint wishes[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
    EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE };
  static const EGLint preserved[] = { EGL_IMAGE_PRESERVED_KHR, EGL_TRUE,
    EGL_NONE };
  StandInEglImage self = { open_display (cuda_device) };
  gboolean grey = pixel_bytes == 1;
  EGLint n_configs = 0;
  EGLConfig config;
  guint texture;

  if (!self.display || !EGL (BindAPI, BINDAPI) (EGL_OPENGL_API) ||
      !EGL (ChooseConfig, CHOOSECONFIG) (
          self.display, wishes, &config, 1, &n_configs) ||
      n_configs == 0)
    return NULL;

  self.context = EGL (CreateContext, CREATECONTEXT) (
      self.display, config, NULL, NULL);
  if (!self.context ||
      !EGL (MakeCurrent, MAKECURRENT) (self.display, NULL, NULL, self.context))
    return NULL;

  GL (GenTextures, int, guint *) (1, &texture);
  GL (BindTexture, guint, guint) (GL_TEXTURE_2D, texture);
  GL (TexStorage2D, guint, int, guint, guint, guint)
  (GL_TEXTURE_2D, 1, grey ? GL_R8 : GL_RGBA8, width, height);
  GL (PixelStorei, guint, int) (GL_UNPACK_ALIGNMENT, 1);
  GL (TexSubImage2D, guint, int, int, int, guint, guint, guint, guint,
      const void *)
  (GL_TEXTURE_2D, 0, 0, 0, width, height, grey ? GL_RED : GL_RGBA,
      GL_UNSIGNED_BYTE, pixels);
  self.image = EGL (CreateImageKHR, CREATEIMAGEKHR) (self.display, self.context,
      EGL_GL_TEXTURE_2D_KHR, GUINT_TO_POINTER (texture), preserved);
  if (!self.image)
    return NULL;

  GL (Finish, void) ();
  EGL (MakeCurrent, MAKECURRENT) (self.display, NULL, NULL, NULL);
  return g_memdup2 (&self, sizeof self);
}

void
stand_in_egl_image_free (StandInEglImage *self)
{
  EGL (DestroyImageKHR, DESTROYIMAGEKHR) (self->display, self->image);
  EGL (DestroyContext, DESTROYCONTEXT) (self->display, self->context);
  g_free (self);
}

guint
stand_in_egl_error (void)
{
  return get_address ? EGL (GetError, GETERROR) () : 0;
}
