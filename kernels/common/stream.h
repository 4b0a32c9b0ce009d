/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* memcpy() that stores past the caches where the CPU can, for bytes that only a
 * device will read. They are visible to it on return. */
static inline void
surface_stream_copy (uint8_t *dst, const uint8_t *src, size_t size)
{
  size_t done = 0;

#ifdef __SSE2__
  const size_t line = 64, ahead = 4096;

  done = size < line ? size : -(uintptr_t) dst % line;
  memcpy (dst, src, done);
  for (; done + line <= size; done += line) {
    __builtin_prefetch ((const void *) ((uintptr_t) src + done + ahead), 0, 2);
    for (size_t i = done; i < done + line; i += sizeof (__m128i))
      _mm_stream_si128 (
          (__m128i *) (dst + i), _mm_loadu_si128 ((const __m128i *) (src + i)));
  }
  _mm_sfence ();
#endif
  memcpy (dst + done, src + done, size - done);
}
