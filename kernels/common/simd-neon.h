/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <arm_neon.h>

#define SIMD_NAME(name) name##_neon

typedef uint16x8_t Simd;

#define AS_BYTES(operation, a, b) \
  vreinterpretq_u16_u8 (          \
      operation (vreinterpretq_u8_u16 (a), vreinterpretq_u8_u16 (b)))

#define simd_splat(value) vdupq_n_u16 ((uint16_t) (value))
#define simd_load(p) vreinterpretq_u16_u8 (vld1q_u8 ((const uint8_t *) (p)))
#define simd_store(p, a) vst1q_u8 ((uint8_t *) (p), vreinterpretq_u8_u16 (a))
#define simd_stream simd_store
#define simd_and vandq_u16
#define simd_or vorrq_u16
#define simd_xor veorq_u16
#define simd_add vaddq_u16
#define simd_sub vsubq_u16
#define simd_min vminq_u16
#define simd_max vmaxq_u16
#define simd_mul_low vmulq_u16
#define simd_shift_left(a, n) vshlq_u16 (a, vdupq_n_s16 ((int16_t) (n)))
#define simd_shift_right vshrq_n_u16
#define simd_equal vceqq_u16
#define simd_greater_signed(a, b) \
  vcgtq_s16 (vreinterpretq_s16_u16 (a), vreinterpretq_s16_u16 (b))
#define simd_select vbslq_u16
#define simd_zip8_first(a, b) AS_BYTES (vzip1q_u8, a, b)
#define simd_zip8_second(a, b) AS_BYTES (vzip2q_u8, a, b)
#define simd_zip_first vzip1q_u16
#define simd_zip_second vzip2q_u16
#define simd_even8(a, b) AS_BYTES (vuzp1q_u8, a, b)
#define simd_odd8(a, b) AS_BYTES (vuzp2q_u8, a, b)
#define simd_narrow simd_even8
#define simd_even vuzp1q_u16
#define simd_odd vuzp2q_u16

static inline Simd
simd_mul_high (Simd a, Simd b)
{
  return vuzp2q_u16 (
      vreinterpretq_u16_u32 (vmull_u16 (vget_low_u16 (a), vget_low_u16 (b))),
      vreinterpretq_u16_u32 (vmull_high_u16 (a, b)));
}
