/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include "standin/standin.h"
#include "support/frames.h"

#define NVMM "video/x-raw(memory:NVMM)"
#define CAPS(text) "capsfilter caps=\"" text "\""
/* The two ends of a stretch in NVMM, in a launch line. */
#define PRODUCER "nvmmstandin ! " CAPS (NVMM)
#define ENCODER CAPS (NVMM) " ! nvmmstandin ! " CAPS ("video/x-raw")

void register_stand_in (void);

/* Gives the board a GPU if the backend is cuda. */
void board_begin (StandInSetup setup);
/* Asserts that nothing of the stand-in's stays live. */
void board_end (void);

/* The boards that this ABI has, and that this backend can reach. */
guint board_list (StandInBoard *boards);

/* Asserts the route of the child called "x": the board's if the backend is
 * cuda. */
void assert_route (GstHarness *h, const gchar *route);
const gchar *board_route (StandInBoard board);

/* Fails with the element's error, if there is one. */
void assert_flows (GstHarness *h, GstFlowReturn ret);

void assert_passes (GstHarness *h, GstVideoFormat format, guint seed);
