/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets one header of arithmetic be compiled as C, CUDA and OpenCL. */

#pragma once

#if defined(__OPENCL_VERSION__)

typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;
#define SURFACE_FUNC static inline __attribute__ ((always_inline))
#define SURFACE_GLOBAL __global

#else

#include <stdbool.h>
#include <stdint.h>
#ifdef __CUDACC__
#define SURFACE_FUNC static __device__ __forceinline__
#else
#define SURFACE_FUNC static inline
#endif
#define SURFACE_GLOBAL

#endif

#define SURFACE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SURFACE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SURFACE_CLAMP(x, low, high) SURFACE_MIN (SURFACE_MAX (x, low), high)

/* Little-endian, at any alignment. */
SURFACE_FUNC uint32_t
surface_read16 (SURFACE_GLOBAL const uint8_t *p)
{
  return p[0] | (uint32_t) p[1] << 8;
}

SURFACE_FUNC void
surface_write16 (SURFACE_GLOBAL uint8_t *p, uint32_t value)
{
  p[0] = (uint8_t) value;
  p[1] = (uint8_t) (value >> 8);
}

/* Swaps the bytes of each 16-bit half. */
SURFACE_FUNC uint32_t
surface_swap16 (uint32_t pair)
{
  return (pair >> 8 & 0x00ff00ff) | (pair << 8 & 0xff00ff00);
}
