/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How cameras pack grey pixels into bytes. docs/cameras.md has the layouts. */

#pragma once

#include "kernels/runtime/portable.h"

typedef enum
{
  GRAY16_PACKING_AUTO,
  GRAY16_PACKING_NONE,
  GRAY16_PACKING_MONO10P,
  GRAY16_PACKING_MONO12P,
  GRAY16_PACKING_MONO10PACKED,
  GRAY16_PACKING_MONO12PACKED,
  GRAY16_PACKING_RAW10,
  GRAY16_PACKING_RAW12,
  GRAY16_PACKING_RAW14,
  GRAY16_PACKING_BE10,
  GRAY16_PACKING_BE12,
  GRAY16_PACKING_FLOAT32
} Gray16Packing;

/* The bits of a sample. */
SURFACE_INLINE uint32_t
gray16_packing_depth (uint32_t packing)
{
  switch (packing) {
    case GRAY16_PACKING_MONO10P:
    case GRAY16_PACKING_MONO10PACKED:
    case GRAY16_PACKING_RAW10:
    case GRAY16_PACKING_BE10:
      return 10;
    case GRAY16_PACKING_RAW14:
      return 14;
    case GRAY16_PACKING_NONE:
    case GRAY16_PACKING_FLOAT32:
      return 16;
    default:
      return 12;
  }
}

/* The bits that a pixel takes up, and so the bytes of eight. */
SURFACE_INLINE uint32_t
gray16_packing_size (uint32_t packing)
{
  return packing == GRAY16_PACKING_FLOAT32   ? 32 :
      packing == GRAY16_PACKING_MONO10PACKED ? 12 :
                                               gray16_packing_depth (packing);
}

/* The fewest pixels that fill whole bytes. */
SURFACE_INLINE uint32_t
gray16_packing_group (uint32_t packing)
{
  uint32_t size = gray16_packing_size (packing);

  return size % 8 == 0 ? 1 : size % 4 == 0 ? 2 : 4;
}

/* Two bytes make a word, which is shifted left to bring the pixel's bits to its
 * top. In a split packing those are only the low bits, after a byte of high. */
typedef struct
{
  uint32_t word_low, word_high, left;
  bool is_split;
  uint32_t high;
} Gray16Place;

/* Of pixel @index, in a packing of 10 to 14 bits. */
SURFACE_INLINE Gray16Place
gray16_packing_place (uint32_t packing, uint32_t index)
{
  const uint32_t depth = gray16_packing_depth (packing),
                 group = gray16_packing_group (packing),
                 k = index & (group - 1),
                 start = (index - k) * gray16_packing_size (packing) / 8;
  uint32_t bit = k * depth;
  Gray16Place place = { start + bit / 8, start + bit / 8 + 1,
    16 - depth - bit % 8, false, 0 };

  if (packing == GRAY16_PACKING_BE10 || packing == GRAY16_PACKING_BE12) {
    place.word_high = place.word_low++;
    place.left = bit % 8;
  } else if (packing != GRAY16_PACKING_MONO10P &&
      packing != GRAY16_PACKING_MONO12P) {
    const bool between = packing == GRAY16_PACKING_MONO10PACKED ||
        packing == GRAY16_PACKING_MONO12PACKED;

    bit = between ? 8 + 4 * k : 8 * group + (depth - 8) * k;
    place.word_low = start + bit / 8;
    place.word_high = start + (bit + depth - 9) / 8;
    place.left = 24 - depth - bit % 8;
    place.is_split = true;
    place.high = start + (between ? 2 * k : k);
  }
  return place;
}

/* The bytes that hold the first @count pixels, of any packing. */
SURFACE_INLINE uint32_t
gray16_packing_span (uint32_t packing, uint32_t count)
{
  const uint32_t group = gray16_packing_group (packing);

  if (packing >= GRAY16_PACKING_RAW10 && packing <= GRAY16_PACKING_RAW14)
    count = (count + group - 1) / group * group;
  return (
      uint32_t) (((uint64_t) count * gray16_packing_size (packing) + 7) / 8);
}
