/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <dlfcn.h>

/* The library's function that a test program's own of that name hides. */
#define REAL(name)                                                          \
  ({                                                                        \
    static __typeof__ (name) *real;                                         \
    if (!__atomic_load_n (&real, __ATOMIC_RELAXED))                         \
      __atomic_store_n (&real, dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    __atomic_load_n (&real, __ATOMIC_RELAXED);                              \
  })
