/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The kernel around a portable pixel(). A work item makes a run of SURFACE_RUN
 * pixels in registers, so that each plane takes one wide load and one wide
 * store; what pixel() does not use is optimised away. The element also defines
 *
 *   SURFACE_SAME_SIZE   whether input and output have one size
 *   SURFACE_BLACK       the first component of black in the output
 */

#ifdef __CUDACC__
#define SURFACE_ITEM(axis, index) \
  (int) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define SURFACE_START(plane) plane
#define SURFACE_FORCE_INLINE __forceinline__
#else
#define SURFACE_ITEM(axis, index) (int) get_global_id (index)
#define SURFACE_START(plane) (plane + plane##_offset)
#define SURFACE_FORCE_INLINE __attribute__ ((always_inline))
#endif

/* Defined after the user's text, which ends up calling pixel(). */
SURFACE_INLINE void surface_call (image surface_in, image surface_out,
    int surface_x, int surface_y, surface_params surface_values);

/* One plane's bytes for a run of pixels. */
typedef struct
{
  uint words[4];
} surface_bytes;

typedef struct
{
  surface_bytes planes[3];
} surface_run;

/* Of a plane: the bytes of a sample, the subsampling, the bytes that so many
 * pixels have, and where the sample of a pixel is. */
#define SURFACE_STEP(side, plane) \
  ((plane) == 1 && SURFACE_##side##_PLANES == 2 ? 2 : SURFACE_##side##_STEP)
#define SURFACE_SHIFT(side, plane) ((plane) > 0 ? SURFACE_##side##_SHIFT : 0)
#define SURFACE_BYTE(side, plane, x) \
  (((x) >> SURFACE_SHIFT (side, plane)) * SURFACE_STEP (side, plane))
#define SURFACE_SIZE(side, plane, pixels) \
  (SURFACE_BYTE (side, plane, (pixels) -1) + SURFACE_STEP (side, plane))
#define SURFACE_OFFSET(side, plane, pitch, x, y)                           \
  ((size_t) ((uint) (y) >> SURFACE_SHIFT (side, plane)) * (uint) (pitch) + \
      SURFACE_BYTE (side, plane, (uint) (x)))

SURFACE_INLINE surface_bytes
surface_read (surface_rows rows, int plane, int x, int y, int pixels)
{
  int size = SURFACE_SIZE (IN, plane, pixels);
  surface_bytes bytes = { { 0, 0, 0, 0 } };

  if (!SURFACE_SAME_SIZE || plane >= SURFACE_IN_PLANES)
    return bytes;

  surface_load_words (bytes.words, (size + 3) / 4,
      rows.data + SURFACE_OFFSET (IN, plane, rows.pitch, x, y), size, 1);
  return bytes;
}

/* Subsampled chroma is written by the top-left pixel of its block. */
SURFACE_INLINE void
surface_write (SURFACE_GLOBAL uchar *data, int pitch, int plane, int x, int y,
    int pixels, surface_bytes bytes)
{
  int size = SURFACE_SIZE (OUT, plane, pixels);

  if (plane >= SURFACE_OUT_PLANES ||
      ((x | y) & SURFACE_SHIFT (OUT, plane)) != 0)
    return;

  surface_store_words (data + SURFACE_OFFSET (OUT, plane, pitch, x, y), size,
      bytes.words, (size + 3) / 4);
}

/* Component @c of pixel @index. */
SURFACE_INLINE uint
surface_unpack (const surface_run *run, int index, int c)
{
  int plane = c < SURFACE_IN_PLANES ? c : SURFACE_IN_PLANES - 1;
  int byte = SURFACE_BYTE (IN, plane, index) + c - plane;

  if (c >= SURFACE_IN_COMPONENTS)
    return 0;
  return run->planes[plane].words[byte / 4] >> byte % 4 * 8 & SURFACE_IN_MAX;
}

SURFACE_INLINE void
surface_pack (surface_run *run, int index, int c, uint code)
{
  int plane = c < SURFACE_OUT_PLANES ? c : SURFACE_OUT_PLANES - 1;
  int byte = SURFACE_BYTE (OUT, plane, index) + c - plane;

  if (c < SURFACE_OUT_COMPONENTS && (index & SURFACE_SHIFT (OUT, plane)) == 0)
    run->planes[plane].words[byte / 4] |= code << byte % 4 * 8;
}

/* Makes pixel @index of the run that starts at @x, @y. */
SURFACE_INLINE void
surface_make (image in, image out, int x, int y, int index,
    const surface_run *from, surface_run *to, surface_params params)
{
  uint neutral = SURFACE_OUT_FORMAT == SURFACE_RGBA ? 0 : 128;
  surface_codes here = { surface_unpack (from, index, 0),
    surface_unpack (from, index, 1), surface_unpack (from, index, 2),
    surface_unpack (from, index, 3) };
  surface_codes codes = { SURFACE_BLACK, neutral, neutral, 255 };

#if SURFACE_SAME_SIZE && SURFACE_IN_FORMAT == SURFACE_OUT_FORMAT
  codes = here;
#endif
  in.surface_pixel = &here;
  in.surface_x = x + index;
  in.surface_y = y;
  out.surface_pixel = &codes;
  surface_call (in, out, x + index, y, params);

  surface_pack (to, index, 0, codes.c0);
  surface_pack (to, index, 1, codes.c1);
  surface_pack (to, index, 2, codes.c2);
  surface_pack (to, index, 3, codes.c3);
}

SURFACE_INLINE surface_run
surface_read_run (image in, int x, int y, int pixels)
{
  surface_run run;

  run.planes[0] = surface_read (in.surface_plane0, 0, x, y, pixels);
  run.planes[1] = surface_read (in.surface_plane1, 1, x, y, pixels);
  run.planes[2] = surface_read (in.surface_plane2, 2, x, y, pixels);
  return run;
}

#define SURFACE_WRITE(plane, pixels)                                          \
  surface_write (SURFACE_START (out##plane), out##plane##_pitch, plane, x, y, \
      pixels, to.planes[plane])

SURFACE_KERNEL void
surface_main (SURFACE_PLANES_3 (const uchar, in), SURFACE_PLANES_3 (uchar, out),
    surface_args args)
{
  int x = SURFACE_ITEM (x, 0) * SURFACE_RUN, y = SURFACE_ITEM (y, 1);
  image in = { args.in[0], { SURFACE_START (in0), in0_pitch },
    { SURFACE_START (in1), in1_pitch }, { SURFACE_START (in2), in2_pitch }, 0,
    0, 0, false };
  image out = in;

  out.surface_size = args.out[0];
  out.surface_is_output = true;
  if (y >= height (out))
    return;

  if (x + SURFACE_RUN <= width (out)) {
    surface_run from = surface_read_run (in, x, y, SURFACE_RUN);
    surface_run to = { { { { 0 } } } };

#pragma unroll
    for (int i = 0; i < SURFACE_RUN; i++)
      surface_make (in, out, x, y, i, &from, &to, args.params);
    SURFACE_WRITE (0, SURFACE_RUN);
    SURFACE_WRITE (1, SURFACE_RUN);
    SURFACE_WRITE (2, SURFACE_RUN);
    return;
  }

  /* The end of the row. */
#pragma unroll 1
  for (; x < width (out); x++) {
    surface_run from = surface_read_run (in, x, y, 1);
    surface_run to = { { { { 0 } } } };

    surface_make (in, out, x, y, 0, &from, &to, args.params);
    SURFACE_WRITE (0, 1);
    SURFACE_WRITE (1, 1);
    SURFACE_WRITE (2, 1);
  }
}

/* OpenCL 1.2 has no variables at file scope, so the parameters become further
 * arguments of the user's function. */
#define SURFACE_DECLARE(name) , const float name
#define SURFACE_PASS(name) , surface_values.surface_param_##name
#define pixel(in, out, x, y) \
  SURFACE_FORCE_INLINE pixel (in, out, x, y SURFACE_PARAMS (SURFACE_DECLARE))

/* The word has another meaning in C than in C++, and both inline without it. */
#undef inline
#define inline
