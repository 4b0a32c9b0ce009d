/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <emmintrin.h>

#define SIMD_NAME(name) name##_sse2

typedef __m128i Simd;

#define simd_splat(value) _mm_set1_epi16 ((short) (value))
#define simd_load(p) _mm_loadu_si128 ((const Simd *) (p))
#define simd_store(p, a) _mm_storeu_si128 ((Simd *) (p), a)
#define simd_stream(p, a) _mm_stream_si128 ((Simd *) (p), a)
#define simd_and _mm_and_si128
#define simd_or _mm_or_si128
#define simd_xor _mm_xor_si128
#define simd_add _mm_add_epi16
#define simd_sub _mm_sub_epi16
#define simd_mul_low _mm_mullo_epi16
#define simd_mul_high _mm_mulhi_epu16
#define simd_shift_left _mm_slli_epi16
#define simd_shift_right _mm_srli_epi16
#define simd_equal _mm_cmpeq_epi16
#define simd_greater_signed _mm_cmpgt_epi16
#define simd_zip8_first _mm_unpacklo_epi8
#define simd_zip8_second _mm_unpackhi_epi8
#define simd_zip_first _mm_unpacklo_epi16
#define simd_zip_second _mm_unpackhi_epi16

/* The lanes of @a then @b, which all fit, as bytes. */
#define simd_narrow _mm_packus_epi16

static inline Simd
simd_min (Simd a, Simd b)
{
  return _mm_sub_epi16 (a, _mm_subs_epu16 (a, b));
}

static inline Simd
simd_max (Simd a, Simd b)
{
  return _mm_add_epi16 (b, _mm_subs_epu16 (a, b));
}

static inline Simd
simd_select (Simd mask, Simd set, Simd clear)
{
  return _mm_or_si128 (
      _mm_and_si128 (mask, set), _mm_andnot_si128 (mask, clear));
}

static inline Simd
simd_odd (Simd a, Simd b)
{
  return _mm_packs_epi32 (_mm_srai_epi32 (a, 16), _mm_srai_epi32 (b, 16));
}

static inline Simd
simd_even (Simd a, Simd b)
{
  return simd_odd (_mm_slli_epi32 (a, 16), _mm_slli_epi32 (b, 16));
}

static inline Simd
simd_odd8 (Simd a, Simd b)
{
  return simd_narrow (simd_shift_right (a, 8), simd_shift_right (b, 8));
}

static inline Simd
simd_even8 (Simd a, Simd b)
{
  return simd_narrow (
      simd_and (a, simd_splat (0xff)), simd_and (b, simd_splat (0xff)));
}
