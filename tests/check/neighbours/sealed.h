/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The element "sealed" takes the place of a subject that changes pixels. It
 * negotiates as a plain video filter does, and sends each frame through a
 * private instance of the subject, which sees only fixed caps, ordinary memory
 * and even timestamps. The subject's own tests check what it gives there. */

#pragma once

#include "tables.h"

/* Makes "sealed" stand for @subject in the pipelines that follow. */
void sealed_stand_for (const Subject *subject);
