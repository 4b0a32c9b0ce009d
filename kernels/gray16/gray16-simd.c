/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "kernels/common/simd.h"
#include "kernels/gray16/gray16-rows.h"

#include <string.h>

#define INLINE static inline __attribute__ ((always_inline))

INLINE Simd
decode (const uint8_t *src, Gray16Input input)
{
  Simd word = simd_load (src);

  return simd_xor (
      input.swap ? simd_swap_bytes (word) : word, simd_splat (input.flip));
}

static bool
are_aligned (const uint8_t *y, const uint8_t *u, const uint8_t *v)
{
  return ((uintptr_t) y | (uintptr_t) u | (uintptr_t) v) % SIMD_BYTES == 0;
}

INLINE void
put (uint8_t *dst, Simd a, bool streams)
{
  if (streams)
    simd_stream (dst, a);
  else
    simd_store (dst, a);
}

typedef struct
{
  Simd low, high, scale_low, scale_high, bias_high, carry_above, invalid,
      invalid_level;
} Ramp;

INLINE Ramp
ramp_init (const Gray16ConvertParams *params)
{
  return (Ramp){
    .low = simd_splat (params->ramp.low),
    .high = simd_splat (params->ramp.high),
    .scale_low = simd_splat (params->ramp.scale),
    .scale_high = simd_splat (params->ramp.scale >> 16),
    .bias_high = simd_splat (params->ramp.bias >> 16),
    .carry_above = simd_splat (~params->ramp.bias ^ 0x8000),
    .invalid = simd_splat (params->input.invalid),
    .invalid_level = simd_splat (params->invalid_level),
  };
}

/* The high half of the 32-bit sum, from 16-bit products. @plain, a constant,
 * says that samples are little-endian, unsigned and all valid. */
INLINE Simd
ramp_load (const Ramp *ramp, const uint8_t *src, Gray16Input input, bool plain)
{
  Simd sample = plain ? simd_load (src) : decode (src, input);
  Simd x = simd_min (simd_max (sample, ramp->low), ramp->high);
  Simd carry = simd_greater_signed (
      simd_xor (simd_mul_low (x, ramp->scale_low), simd_splat (0x8000)),
      ramp->carry_above);
  Simd product = simd_add (
      simd_mul_low (x, ramp->scale_high), simd_mul_high (x, ramp->scale_low));
  Simd level = simd_add (product, simd_sub (ramp->bias_high, carry));

  if (plain || input.invalid == GRAY16_NO_SAMPLE)
    return level;
  return simd_select (
      simd_equal (sample, ramp->invalid), ramp->invalid_level, level);
}

INLINE Simd
ramp_load8 (const Ramp *ramp, const uint8_t *src, Gray16Input input, bool plain)
{
  return simd_narrow (ramp_load (ramp, src, input, plain),
      ramp_load (ramp, src + SIMD_BYTES, input, plain));
}

static bool
is_plain (Gray16Input input)
{
  return !input.swap && !input.flip && input.invalid == GRAY16_NO_SAMPLE;
}

/* Pixels that one band gets before the next: a cache line of output. */
#define TURN 64

/* Bytes. All bands together are as far ahead as simd_prefetch(). */
#define BAND_AHEAD (SIMD_PREFETCH_BYTES / GRAY16_BANDS)

INLINE int
ramp8_body (SurfacePlane dst, SurfacePlane src, int n, int rows,
    const Gray16ConvertParams *params, bool plain, bool streams)
{
  const Ramp ramp = ramp_init (params);
  const Gray16Input input = params->input;
  int x;

  for (x = 0; x + TURN <= n; x += TURN) {
    for (int y = 0; y < rows; y++) {
#pragma GCC unroll 4
      for (int i = 0; i < TURN; i += SIMD_BYTES) {
        const uint8_t *p = surface_plane_row (&src, y) + 2 * (x + i);

        simd_prefetch_at (p, BAND_AHEAD);
        put (surface_plane_row (&dst, y) + x + i,
            ramp_load8 (&ramp, p, input, plain), streams);
      }
    }
  }
  for (; x + SIMD_BYTES <= n; x += SIMD_BYTES) {
    for (int y = 0; y < rows; y++) {
      const uint8_t *p = surface_plane_row (&src, y) + 2 * x;

      simd_store (
          surface_plane_row (&dst, y) + x, ramp_load8 (&ramp, p, input, plain));
    }
  }
  return x;
}

static void
ramp8 (SurfacePlane dst, SurfacePlane src, int n, int rows,
    const Gray16ConvertParams *params)
{
  bool streams = params->bypass_cache &&
      ((uintptr_t) dst.data | (uintptr_t) dst.pitch) % SIMD_BYTES == 0;
  int x = is_plain (params->input) ?
      ramp8_body (dst, src, n, rows, params, true, streams) :
      ramp8_body (dst, src, n, rows, params, false, streams);

  dst.data += x;
  src.data += 2 * x;
  gray16_rows_scalar.ramp8 (dst, src, n - x, rows, params);
}

INLINE int
ramp16_body (uint8_t *dst, const uint8_t *src, int n,
    const Gray16ConvertParams *params, int shift, bool plain)
{
  const Ramp ramp = ramp_init (params);
  const Gray16Input input = params->input;
  int x;

  for (x = 0; x + SIMD_BYTES <= n; x += SIMD_BYTES) {
    Simd a = ramp_load (&ramp, src + 2 * x, input, plain),
         b = ramp_load (&ramp, src + 2 * x + SIMD_BYTES, input, plain);

    simd_prefetch (src + 2 * x);
    simd_store (dst + 2 * x, simd_shift_left (a, shift));
    simd_store (dst + 2 * x + SIMD_BYTES, simd_shift_left (b, shift));
  }
  return x;
}

static void
ramp16 (uint8_t *dst, const uint8_t *src, int n,
    const Gray16ConvertParams *params, int shift)
{
  int x = is_plain (params->input) ?
      ramp16_body (dst, src, n, params, shift, true) :
      ramp16_body (dst, src, n, params, shift, false);

  gray16_rows_scalar.ramp16 (dst + 2 * x, src + 2 * x, n - x, params, shift);
}

/* Samples that tabulate() takes through each of its three steps at a time: a
 * vector load from bytes that were just stored in smaller parts would stall. */
#define TABLE_PIECE 256

static void
tabulate (uint8_t *dst, const uint8_t *src, int n,
    const Gray16ConvertParams *params, const uint16_t *table, int size,
    int shift)
{
  const Gray16Input input = params->input;
  const Simd invalid = simd_splat (input.invalid),
             invalid_level = simd_splat (params->invalid_level);
  const bool streams = size == 1 && params->bypass_cache &&
      (uintptr_t) dst % SIMD_BYTES == 0;
  uint16_t samples[TABLE_PIECE], levels[TABLE_PIECE];
  int x, count;

  for (x = 0; (count = SURFACE_MIN (n - x, TABLE_PIECE) & -SIMD_BYTES) > 0;
       x += count) {
    for (int i = 0; i < count; i += SIMD_LANES) {
      simd_prefetch (src + 2 * (x + i));
      simd_store (samples + i, decode (src + 2 * (x + i), input));
    }

#pragma GCC unroll 4
    for (int i = 0; i < count; i += 4) {
      uint64_t four;

      memcpy (&four, samples + i, 8);
      four = table[four & 0xffff] |
          (uint32_t) table[(uint32_t) four >> 16] << 16 |
          (uint64_t) table[four >> 32 & 0xffff] << 32 |
          (uint64_t) table[four >> 48] << 48;
      memcpy (levels + i, &four, 8);
    }

    for (int i = 0; i < count; i += SIMD_BYTES) {
      Simd a = simd_load (levels + i), b = simd_load (levels + i + SIMD_LANES);

      if (input.invalid != GRAY16_NO_SAMPLE) {
        a = simd_select (
            simd_equal (simd_load (samples + i), invalid), invalid_level, a);
        b = simd_select (
            simd_equal (simd_load (samples + i + SIMD_LANES), invalid),
            invalid_level, b);
      }
      if (size == 1) {
        put (dst + x + i, simd_narrow (a, b), streams);
      } else {
        simd_store (dst + 2 * (x + i), simd_shift_left (a, shift));
        simd_store (dst + 2 * (x + i) + SIMD_BYTES, simd_shift_left (b, shift));
      }
    }
  }
  gray16_rows_scalar.tabulate (
      dst + size * x, src + 2 * x, n - x, params, table, size, shift);
}

static void
pack (uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *src, int n,
    const Gray16ConvertParams *params)
{
  const Gray16Input input = params->input;
  const Simd low = simd_splat (0xff), neutral_v = simd_splat (0x8000);
  const bool streams = params->bypass_cache && are_aligned (y, u, v);
  int x;

  for (x = 0; x + SIMD_BYTES <= n; x += SIMD_BYTES) {
    Simd a = decode (src + 2 * x, input),
         b = decode (src + 2 * x + SIMD_BYTES, input);

    simd_prefetch (src + 2 * x);
    put (y + x, simd_odd8 (a, b), streams);
    if (v) {
      put (u + x, simd_even8 (a, b), streams);
      put (v + x, simd_splat (0x8080), streams);
    } else {
      put (u + 2 * x, simd_or (simd_and (a, low), neutral_v), streams);
      put (u + 2 * x + SIMD_BYTES, simd_or (simd_and (b, low), neutral_v),
          streams);
    }
  }
  gray16_rows_scalar.pack (
      y + x, u + (v ? x : 2 * x), v ? v + x : NULL, src + 2 * x, n - x, params);
}

/* Bound by memory operations, so levels come four to a load and entries go two
 * to a store. AVX2's gather was a quarter slower on an EPYC. */
static void
look_up (
    uint8_t *entries, const uint8_t *levels, int n, const uint32_t *palette)
{
  int x;

#pragma GCC unroll 4
  for (x = 0; x + 4 <= n; x += 4) {
    uint64_t four, first, second;

    memcpy (&four, levels + 2 * x, 8);
    first = palette[four & 0xffff] |
        (uint64_t) palette[(uint32_t) four >> 16] << 32;
    second = palette[four >> 32 & 0xffff] |
        (uint64_t) palette[four >> 48] << 32;
    memcpy (entries + 4 * x, &first, 8);
    memcpy (entries + 4 * x + 8, &second, 8);
  }
  gray16_rows_scalar.look_up (entries + 4 * x, levels + 2 * x, n - x, palette);
}

/* One vector's worth of entries: Y and U in one, V and a spare byte in the
 * other. */
typedef struct
{
  Simd yu, v;
} Entries;

INLINE Entries
load_entries (const uint32_t *entries)
{
  Simd a = simd_load (entries), b = simd_load (entries + SIMD_LANES / 2);

  return (Entries){ simd_even (a, b), simd_odd (a, b) };
}

/* Stores U from the high bytes of .yu, and V from the low bytes of .v. */
INLINE void
store_chroma (uint8_t *u, uint8_t *v, int x, Entries a, Entries b, bool streams)
{
  if (v) {
    put (u + x, simd_odd8 (a.yu, b.yu), streams);
    put (v + x, simd_even8 (a.v, b.v), streams);
  } else {
    put (u + 2 * x,
        simd_or (simd_shift_right (a.yu, 8), simd_shift_left (a.v, 8)),
        streams);
    put (u + 2 * x + SIMD_BYTES,
        simd_or (simd_shift_right (b.yu, 8), simd_shift_left (b.v, 8)),
        streams);
  }
}

static void
store (uint8_t *y, uint8_t *u, uint8_t *v, const uint32_t *entries, int n,
    bool bypass_cache)
{
  const bool streams = bypass_cache && are_aligned (y, u, v);
  int x;

  for (x = 0; x + SIMD_BYTES <= n; x += SIMD_BYTES) {
    Entries a = load_entries (entries + x),
            b = load_entries (entries + x + SIMD_LANES);

    /* These lines arrive while the next entries are looked up. */
    if (!streams)
      simd_prefetch (y + x);
    if (!streams && u) {
      simd_prefetch (v ? u + x : u + 2 * x);
      simd_prefetch (v ? v + x : u + 2 * x);
    }

    put (y + x, simd_even8 (a.yu, b.yu), streams);
    if (u)
      store_chroma (u, v, x, a, b, streams);
  }
  gray16_rows_scalar.store (y + x, u ? u + (v ? x : 2 * x) : NULL,
      v ? v + x : NULL, entries + x, n - x, false);
}

INLINE Simd
average_pairs (Simd a, Simd b)
{
  return simd_shift_right (
      simd_add (simd_add (simd_even (a, b), simd_odd (a, b)), simd_splat (2)),
      2);
}

INLINE Entries
average_entries (const uint32_t *top, const uint32_t *bottom)
{
  const Simd low = simd_splat (0xff);
  Simd u[2], v[2];

  for (int i = 0; i < 2; i++) {
    Entries a = load_entries (top + i * SIMD_LANES),
            b = load_entries (bottom + i * SIMD_LANES);

    u[i] = simd_add (simd_shift_right (a.yu, 8), simd_shift_right (b.yu, 8));
    v[i] = simd_add (simd_and (a.v, low), simd_and (b.v, low));
  }
  return (Entries){ simd_shift_left (average_pairs (u[0], u[1]), 8),
    average_pairs (v[0], v[1]) };
}

static void
average (
    uint8_t *u, uint8_t *v, const uint32_t *top, const uint32_t *bottom, int n)
{
  int x;

  for (x = 0; x + SIMD_BYTES <= n; x += SIMD_BYTES)
    store_chroma (u, v, x, average_entries (top + 2 * x, bottom + 2 * x),
        average_entries (top + 2 * x + SIMD_BYTES, bottom + 2 * x + SIMD_BYTES),
        false);
  gray16_rows_scalar.average (u + (v ? x : 2 * x), v ? v + x : NULL,
      top + 2 * x, bottom + 2 * x, n - x);
}

static void
unpack (uint8_t *dst, const uint8_t *y, const uint8_t *u, int u_step, int n)
{
  int x;

  for (x = 0; x + SIMD_BYTES <= n; x += SIMD_BYTES) {
    Simd high = simd_load (y + x);
    Simd low = u_step == 1 ?
        simd_load (u + x) :
        simd_even8 (simd_load (u + 2 * x), simd_load (u + 2 * x + SIMD_BYTES));

    simd_store (dst + 2 * x, simd_zip8_first (low, high));
    simd_store (dst + 2 * x + SIMD_BYTES, simd_zip8_second (low, high));
  }
  gray16_rows_scalar.unpack (dst + 2 * x, y + x, u + x * u_step, u_step, n - x);
}

static void
extent (Gray16Extent *result, const uint8_t *src, int n, Gray16Input input)
{
  const Simd none = simd_splat (0), all = simd_splat (0xffff);
  const Simd has_invalid = input.invalid == GRAY16_NO_SAMPLE ? none : all;
  Simd least = all, greatest = none;
  uint16_t ends[2][SIMD_LANES];
  int x;

  for (x = 0; x + SIMD_LANES <= n; x += SIMD_LANES) {
    Simd sample = decode (src + 2 * x, input);
    Simd invalid = simd_and (
        simd_equal (sample, simd_splat (input.invalid)), has_invalid);

    least = simd_min (least, simd_or (sample, invalid));
    greatest = simd_max (greatest, simd_select (invalid, none, sample));
  }

  simd_store (ends[0], least);
  simd_store (ends[1], greatest);
  for (int i = 0; i < SIMD_LANES; i++) {
    if (ends[0][i] <= ends[1][i]) {
      result->below_top = SURFACE_MAX (
          result->below_top, (uint32_t) GRAY16_N_SAMPLES - ends[0][i]);
      result->above_bottom = SURFACE_MAX (
          result->above_bottom, ends[1][i] + 1u);
    }
  }
  gray16_rows_scalar.extent (result, src + 2 * x, n - x, input);
}

const Gray16Rows SIMD_NAME (gray16_rows) = { ramp8, ramp16, tabulate, pack,
  look_up, store, average, unpack, extent, simd_fence };
