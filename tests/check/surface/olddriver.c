/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stand-in for libcuda.so.1, with one GPU that opens but takes none of our
 * code. OLD_DRIVER_RESULT is what loading gives; without it, that crashes. */

#include <stdlib.h>
#include <string.h>

static int
succeed (void)
{
  return 0;
}

static int
give_one (int *value)
{
  *value = 1;
  return 0;
}

static int
give_handle (void **handle)
{
  *handle = handle;
  return 0;
}

static int
give_context (void **context)
{
  static int only;

  *context = &only;
  return 0;
}

static int
give_zero (int *value)
{
  *value = 0;
  return 0;
}

static int
load_module (void)
{
  const char *result = getenv ("OLD_DRIVER_RESULT");

  if (!result)
    abort ();
  return (int) strtol (result, NULL, 10);
}

int cuGetProcAddress (const char *name, void **function);

int
cuGetProcAddress (const char *name, void **function)
{
  const struct
  {
    const char *name;
    void *function;
  } answers[] = {
    { "cuDeviceGetCount", give_one },
    { "cuDeviceGet", give_zero },
    { "cuCtxGetDevice", give_zero },
    { "cuDevicePrimaryCtxRetain", give_context },
    { "cuCtxGetCurrent", give_context },
    { "cuStreamCreateWithPriority", give_handle },
    { "cuModuleLoadData", load_module },
  };

  *function = succeed;
  for (size_t i = 0; i < sizeof answers / sizeof answers[0]; i++) {
    if (strcmp (name, answers[i].name) == 0)
      *function = answers[i].function;
  }
  return 0;
}
