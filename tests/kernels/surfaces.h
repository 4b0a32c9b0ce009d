/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A case's planes in surfaces. */

#pragma once

#include "cases.h"

#include <gst/surface/memory/gstsurfacework.h>

typedef struct
{
  GstSurfacePlane planes[SURFACE_MAX_PLANES];
  GstSurfaceLaunch launch;
} CaseSurfaces;

/* A surface for each whole block; the launch gets only the rows inside it. */
void case_surfaces_init (
    CaseSurfaces *surfaces, const Case *job, GstSurfaceDevice *device);

/* Copies them back into @job, if that is given, and frees them. */
void case_surfaces_finish (CaseSurfaces *surfaces, const Case *job);
