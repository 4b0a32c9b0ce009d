/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Follows the user's text, whose macros may have taken any other name. */

#undef pixel
#line 1 "the call of void pixel(image in, image out, int x, int y)"
SURFACE_INLINE void
surface_call (image surface_in, image surface_out, int surface_x, int surface_y,
    surface_params surface_values)
{
  pixel (surface_in, surface_out, surface_x,
      surface_y SURFACE_PARAMS (SURFACE_PASS));
}
