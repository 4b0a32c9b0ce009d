/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gst/gst.h>

/* The interface of our elements, as sorted lines that each start with an
 * element's name and state one fact. An addition to the interface adds lines
 * and changes none, except those with " caps ", which it may widen. */
GPtrArray *list_facts (void);
