/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Once a driver is unloaded, all that its globals held looks leaked, and
 * suppressions no longer find it by name. */

#include <dlfcn.h>

int
dlclose (void *handle)
{
  return 0;
}
