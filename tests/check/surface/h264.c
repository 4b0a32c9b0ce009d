/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "h264.h"

typedef struct
{
  GByteArray *stream;
  guint bits, n_bits, zeros;
} Writer;

static void
put (Writer *w, guint value, guint n_bits)
{
  while (n_bits-- > 0) {
    w->bits = w->bits << 1 | (value >> n_bits & 1);
    if (++w->n_bits % 8 == 0) {
      guint8 byte = w->bits;

      if (w->zeros == 2 && byte <= 3) {
        g_byte_array_append (w->stream, (guint8[]){ 3 }, 1);
        w->zeros = 0;
      }
      g_byte_array_append (w->stream, &byte, 1);
      w->zeros = byte == 0 ? w->zeros + 1 : 0;
    }
  }
}

/* Fields are (value, bits), or (value, 0) for Exp-Golomb. */
static void
put_fields (Writer *w, const guint (*fields)[2], guint count)
{
  for (guint i = 0; i < count; i++)
    put (w, fields[i][0] + !fields[i][1],
        fields[i][1] ? fields[i][1] : 2 * g_bit_storage (fields[i][0] + 1) - 1);
}

static void
put_unit (Writer *w, guint8 header, const guint (*fields)[2], guint count)
{
  g_byte_array_append (w->stream, (guint8[]){ 0, 0, 0, 1, header }, 5);
  w->zeros = 0;
  put_fields (w, fields, count);
}

static void
end_unit (Writer *w)
{
  put (w, 1, 1);
  put (w, 0, -w->n_bits % 8);
}

GstBuffer *
h264_encode (const TestPicture *picture, guint index)
{
  guint columns = picture->info.width / 16, rows = picture->info.height / 16;
  const guint sps[][2] = { { 66, 8 }, { 0xc0, 8 }, { 40, 8 }, { 0 }, { 0 },
    { 2 }, { 1 }, { 0, 1 }, { columns - 1 }, { rows - 1 }, { 1, 1 }, { 1, 1 },
    { 0, 2 } };
  const guint pps[][2] = { { 0 }, { 0 }, { 0, 2 }, { 0 }, { 0 }, { 0 },
    { 0, 3 }, { 0 }, { 0 }, { 0 }, { 1, 1 }, { 0, 2 } };
  const guint slice[][2] = { { 0 }, { 7 }, { 0 }, { 0, 4 }, { index % 2 },
    { 0, 2 }, { 0 }, { 1 } };
  Writer w = { g_byte_array_new () };
  g_autoptr (GBytes) bytes = NULL;

  put_unit (&w, 0x67, sps, G_N_ELEMENTS (sps));
  end_unit (&w);
  put_unit (&w, 0x68, pps, G_N_ELEMENTS (pps));
  end_unit (&w);
  put_unit (&w, 0x65, slice, G_N_ELEMENTS (slice));
  for (guint block = 0; block < columns * rows; block++) {
    put_fields (&w, (const guint[][2]){ { 25 } }, 1);
    put (&w, 0, -w.n_bits % 8);
    for (guint c = 0; c < 3; c++) {
      guint side = c == 0 ? 16 : 8;

      for (guint i = 0; i < side * side; i++)
        put (&w,
            test_picture_get (picture, c, block % columns * side + i % side,
                block / columns * side + i / side),
            8);
    }
  }
  end_unit (&w);

  bytes = g_byte_array_free_to_bytes (w.stream);
  return gst_buffer_new_wrapped_bytes (bytes);
}
