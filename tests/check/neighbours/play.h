/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/picture.h"
#include "tables.h"

typedef struct
{
  TestPicture *picture;
  GstClockTime pts, duration, running_time;
} Frame;

/* Plays a source with the caps fields @takes, then @chain, to the end. Each
 * frame of the source is noise, from @seed and the frame's number.
 *
 * Returns the Frames that came out, or NULL and the pipeline's error or
 * warning. A hang aborts. */
GArray *play (const gchar *takes, const gchar *chain, const Scenario *scenario,
    guint32 seed, GError **error);
