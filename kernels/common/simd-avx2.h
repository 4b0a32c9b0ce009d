/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <immintrin.h>

#define SIMD_NAME(name) name##_avx2

typedef __m256i Simd;

/* Packs and unpacks work within 128-bit halves; this puts that right. */
#define CROSS(a) _mm256_permute4x64_epi64 (a, 0xd8)

#define simd_splat(value) _mm256_set1_epi16 ((short) (value))
#define simd_load(p) _mm256_loadu_si256 ((const Simd *) (p))
#define simd_store(p, a) _mm256_storeu_si256 ((Simd *) (p), a)
#define simd_stream(p, a) _mm256_stream_si256 ((Simd *) (p), a)
#define simd_and _mm256_and_si256
#define simd_or _mm256_or_si256
#define simd_xor _mm256_xor_si256
#define simd_add _mm256_add_epi16
#define simd_sub _mm256_sub_epi16
#define simd_min _mm256_min_epu16
#define simd_max _mm256_max_epu16
#define simd_mul_low _mm256_mullo_epi16
#define simd_mul_high _mm256_mulhi_epu16
#define simd_shift_left _mm256_slli_epi16
#define simd_shift_right _mm256_srli_epi16
#define simd_equal _mm256_cmpeq_epi16
#define simd_greater_signed _mm256_cmpgt_epi16
#define simd_select(mask, set, clear) _mm256_blendv_epi8 (clear, set, mask)
#define simd_zip8_first(a, b) _mm256_unpacklo_epi8 (CROSS (a), CROSS (b))
#define simd_zip8_second(a, b) _mm256_unpackhi_epi8 (CROSS (a), CROSS (b))
#define simd_zip_first(a, b) _mm256_unpacklo_epi16 (CROSS (a), CROSS (b))
#define simd_zip_second(a, b) _mm256_unpackhi_epi16 (CROSS (a), CROSS (b))
#define simd_narrow(a, b) CROSS (_mm256_packus_epi16 (a, b))
#define simd_odd8(a, b) \
  simd_narrow (simd_shift_right (a, 8), simd_shift_right (b, 8))
#define simd_even8(a, b) \
  simd_narrow (simd_and (a, simd_splat (0xff)), simd_and (b, simd_splat (0xff)))

static inline Simd
simd_odd (Simd a, Simd b)
{
  return CROSS (_mm256_packus_epi32 (
      _mm256_srli_epi32 (a, 16), _mm256_srli_epi32 (b, 16)));
}

static inline Simd
simd_even (Simd a, Simd b)
{
  const Simd low = _mm256_set1_epi32 (0xffff);

  return CROSS (_mm256_packus_epi32 (simd_and (a, low), simd_and (b, low)));
}
