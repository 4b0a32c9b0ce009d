/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A GPU's loads and stores, each as wide as its address allows. @n_words is a
 * constant up to 8, and only the first @bytes lie inside the row.
 *
 * Users' kernels are compiled after this text too, so it names only what both
 * languages have built in, SURFACE_INLINE and SURFACE_GLOBAL. */

/* The last sample, which has @size bytes, repeats. */
SURFACE_INLINE void
surface_load_words (unsigned *words, int n_words,
    SURFACE_GLOBAL const unsigned char *p, int bytes, int size)
{
  unsigned address = (unsigned) (size_t) p | (bytes < 4 * n_words);

  if (n_words % 4 == 0 && address % 16 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i += 4) {
      uint4 v = ((SURFACE_GLOBAL const uint4 *) p)[i / 4];

      words[i] = v.x, words[i + 1] = v.y, words[i + 2] = v.z,
      words[i + 3] = v.w;
    }
  } else if (n_words % 4 == 2 && address % 8 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i += 2) {
      uint2 v = ((SURFACE_GLOBAL const uint2 *) p)[i / 2];

      words[i] = v.x, words[i + 1] = v.y;
    }
  } else if (address % 4 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i++)
      words[i] = ((SURFACE_GLOBAL const unsigned *) p)[i];
  } else {
    /* Unrolled, this rare case would take most of a kernel's registers. */
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i++)
      words[i] = 0;
#pragma unroll 1
    for (int start = 0; start < 4 * n_words; start += 4) {
      unsigned word = 0;

#pragma unroll
      for (int i = 0; i < 4; i++)
        word |= (unsigned)
                    p[start + i < bytes ? start + i : bytes - size + i % size]
            << 8 * i;
#pragma unroll
      for (int i = 0; i < 8 && i < n_words; i++)
        words[i] = i + 1 < n_words ? words[i + 1] : word;
    }
  }
}

SURFACE_INLINE void
surface_store_words (SURFACE_GLOBAL unsigned char *p, int bytes,
    const unsigned *words, int n_words)
{
  unsigned address = (unsigned) (size_t) p | (bytes < 4 * n_words);

  if (n_words % 4 == 0 && address % 16 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i += 4) {
      uint4 v = { words[i], words[i + 1], words[i + 2], words[i + 3] };

      ((SURFACE_GLOBAL uint4 *) p)[i / 4] = v;
    }
  } else if (n_words % 4 == 2 && address % 8 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i += 2) {
      uint2 v = { words[i], words[i + 1] };

      ((SURFACE_GLOBAL uint2 *) p)[i / 2] = v;
    }
  } else if (address % 4 == 0) {
#pragma unroll
    for (int i = 0; i < 8 && i < n_words; i++)
      ((SURFACE_GLOBAL unsigned *) p)[i] = words[i];
  } else {
#pragma unroll
    for (int i = 0; i < 32 && i < 4 * n_words; i++) {
      if (i < bytes)
        p[i] = (unsigned char) (words[i / 4] >> i % 4 * 8);
    }
  }
}
