/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The portable language's arithmetic. OpenCL finds max (v, 0) ambiguous and has
 * no abs() of a float, and CUDA has no clamp(), so neither's own will do. The
 * element appends the functions that only take floats.
 *
 * Public functions are function-like macros, which leaves their names free for
 * variables and parameters. */

#define SURFACE_INLINE static inline __attribute__ ((always_inline))

#ifdef __CUDACC__
#define SURFACE_OVERLOAD SURFACE_INLINE
#define SURFACE_DOUBLE(code) code
#define constant const
#define __constant const
#define M_PI_F 3.14159274f
#define FLT_MAX 3.40282347e38f
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define INFINITY __int_as_float (0x7f800000)
#define NAN __int_as_float (0x7fffffff)
#else
#define SURFACE_OVERLOAD SURFACE_INLINE __attribute__ ((overloadable))
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SURFACE_DOUBLE(code) code
#else
#define SURFACE_DOUBLE(code)
#endif
#endif

#ifndef M_PI
#define M_PI M_PI_F
#endif

#define SURFACE_MIN_MAX(result, first, second, lesser, greater) \
  SURFACE_OVERLOAD result surface_min (first a, second b)       \
  {                                                             \
    return lesser ((result) a, (result) b);                     \
  }                                                             \
  SURFACE_OVERLOAD result surface_max (first a, second b)       \
  {                                                             \
    return greater ((result) a, (result) b);                    \
  }
#define SURFACE_INTEGERS(result, a, b) SURFACE_MIN_MAX (result, a, b, min, max)
#define SURFACE_FLOATS(a, b) SURFACE_MIN_MAX (float, a, b, fmin, fmax)
#define SURFACE_MIXED(a, b) SURFACE_FLOATS (a, b) SURFACE_FLOATS (b, a)

/* clang-format off */
SURFACE_INTEGERS (int, int, int)
SURFACE_INTEGERS (int, int, uint)
SURFACE_INTEGERS (int, uint, int)
SURFACE_INTEGERS (uint, uint, uint)
SURFACE_FLOATS (float, float)
SURFACE_MIXED (float, int)
SURFACE_MIXED (float, uint)
SURFACE_DOUBLE (SURFACE_FLOATS (double, double))
SURFACE_DOUBLE (SURFACE_MIXED (double, float))
SURFACE_DOUBLE (SURFACE_MIXED (double, int))
SURFACE_DOUBLE (SURFACE_MIXED (double, uint))

SURFACE_OVERLOAD int surface_abs (int a) { return a < 0 ? -a : a; }
SURFACE_OVERLOAD uint surface_abs (uint a) { return a; }
SURFACE_OVERLOAD float surface_abs (float a) { return fabs (a); }
SURFACE_DOUBLE (
SURFACE_OVERLOAD float surface_abs (double a) { return fabs ((float) a); })
/* clang-format on */

/* NaN gives 0. */
SURFACE_INLINE float
surface_limit (float value, float top)
{
#ifdef __CUDACC__
  return fminf (fmaxf (value, 0.0f), top);
#else
  /* One instruction each on a CPU, where fmin() and fmax() are several. */
  value = value > 0.0f ? value : 0.0f;
  return value < top ? value : top;
#endif
}

SURFACE_INLINE float
surface_mix (float a, float b, float share)
{
  return a + (b - a) * share;
}

SURFACE_INLINE float
surface_step (float edge, float value)
{
  return value < edge ? 0.0f : 1.0f;
}

SURFACE_INLINE float
surface_smoothstep (float low, float high, float value)
{
  float t = surface_limit ((value - low) / (high - low), 1.0f);

  return t * t * (3.0f - 2.0f * t);
}

SURFACE_INLINE float
surface_sign (float value)
{
  return value > 0.0f ? 1.0f : value < 0.0f ? -1.0f : 0.0f;
}

#undef min
#undef max
#undef clamp
#undef abs
#undef mix
#undef step
#undef smoothstep
#undef sign
#define min(a, b) surface_min (a, b)
#define max(a, b) surface_max (a, b)
#define clamp(value, low, high) surface_min (surface_max (value, low), high)
#define abs(a) surface_abs (a)
#define mix(a, b, share) surface_mix (a, b, share)
#define step(edge, value) surface_step (edge, value)
#define smoothstep(low, high, value) surface_smoothstep (low, high, value)
#define sign(value) surface_sign (value)
