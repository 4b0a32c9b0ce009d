/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading 16-bit grey. A "sample" is 0..65535 and rises with the scene: byte
 * order is undone, and signed input is offset by 32768. */

#pragma once

#include "kernels/runtime/ops.h"

#define GRAY16_N_SAMPLES 65536
#define GRAY16_NO_SAMPLE GRAY16_N_SAMPLES

typedef struct
{
  uint32_t swap;
  uint32_t flip; /* 0x8000 for signed input */
  uint32_t invalid; /* a sample, or GRAY16_NO_SAMPLE */
} Gray16Input;

/* Whether each word is a valid sample as it stands. */
SURFACE_INLINE bool
gray16_input_is_plain (Gray16Input input)
{
  return !input.swap && !input.flip && input.invalid == GRAY16_NO_SAMPLE;
}

SURFACE_INLINE uint16_t
gray16_decode (Gray16Input input, uint16_t word)
{
  return (input.swap ? surface_swap16 (word) : word) ^ input.flip;
}

#ifdef __CUDACC__
/* The words stay in pairs, as they were loaded. Each 16-bit value that outlives
 * a branch would cost an instruction, whether that is taken or not. */
SURFACE_INLINE void
gray16_decode_run (Gray16Input input, uint16_t *words)
{
  uint32_t pairs[SURFACE_RUN / 2];

  SURFACE_FOR (i, SURFACE_RUN / 2)
    pairs[i] = words[2 * i] | (uint32_t) words[2 * i + 1] << 16;
  if (input.swap | input.flip) {
    SURFACE_FOR (i, SURFACE_RUN / 2)
      pairs[i] = __byte_perm (pairs[i], 0, input.swap ? 0x2301 : 0x3210) ^
          input.flip * 0x10001;
  }
  SURFACE_EACH (i)
    words[i] = pairs[i / 2] >> i % 2 * 16;
}
#else
SURFACE_INLINE void
gray16_decode_run (Gray16Input input, uint16_t *words)
{
  if (input.swap) {
    SURFACE_EACH (i) {
      words[i] = surface_swap16 (words[i]);
    }
  }
  if (input.flip) {
    SURFACE_EACH (i)
      words[i] ^= (uint16_t) input.flip;
  }
}
#endif
