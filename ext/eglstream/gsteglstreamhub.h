/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the sink's streaming thread meets the threads that serve its consumers.
 * Each of those has an outlet: a queue of frames, and credit for more. */

#pragma once

#include "gsteglstreamchannel.h"
#include "gsteglstreamendpoint.h"
#include "gsteglstreamtransport.h"

G_BEGIN_DECLS

typedef struct _GstEglStreamHub GstEglStreamHub;
typedef struct _GstEglStreamOutlet GstEglStreamOutlet;

/* One frame, for as long as any consumer has it or is yet to get it. */
typedef struct
{
  GstEglStreamHub *hub;
  GstCaps *caps;
  /* A new one needs a new stream, so that the old frames can be freed. */
  guint generation;
  GstEglStreamTiming timing;
  guint epoch; /* timestamps continue only within one */
  /* Whole surfaces whose storage is marked as lent; NULL where not needed. */
  GstBuffer *buffers[GST_EGL_STREAM_N_TRANSPORTS];
  gint returned_by; /* atomic: a transport whose consumer released it */
} GstEglStreamLoan;

GstEglStreamLoan *gst_egl_stream_loan_new (GstEglStreamHub *hub);
void gst_egl_stream_loan_unref (GstEglStreamLoan *loan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstEglStreamLoan, gst_egl_stream_loan_unref)
GstSurface *gst_egl_stream_loan_get_surface (
    GstEglStreamLoan *loan, GstEglStreamTransport transport);

/* The frames that one stream has ever carried, and those that are out now. */
typedef struct
{
  GstSurface *surfaces[GST_EGL_STREAM_MAX_SLOTS];
  GstEglStreamLoan *loans[GST_EGL_STREAM_MAX_SLOTS];
  guint n_slots, n_lent;
} GstEglStreamLedger;

/* The slot that @surface has or would get: MAX_SLOTS if there is none left. */
guint gst_egl_stream_ledger_find (
    const GstEglStreamLedger *ledger, GstSurface *surface);
void gst_egl_stream_ledger_lend (GstEglStreamLedger *ledger, guint slot,
    GstEglStreamLoan *loan, GstEglStreamTransport transport);
void gst_egl_stream_ledger_return (
    GstEglStreamLedger *ledger, guint slot, GstEglStreamTransport transport);
/* Only after the stream's link is closed. */
void gst_egl_stream_ledger_clear (GstEglStreamLedger *ledger);

typedef struct
{
  GstEglStreamRoute *route;
  guint window; /* the FIFO's length; 0 for a mailbox */
  gboolean writable;

  /* The calls come from any thread, one at a time, until the hub is closed. */
  GstElement *owner;
  void (*joined) (GstElement *owner, GstEglStreamTransport transport);
  void (*returned) (GstElement *owner, GstBuffer *buffer);
} GstEglStreamHubParams;

GstEglStreamHub *gst_egl_stream_hub_new (const GstEglStreamHubParams *params);
GstEglStreamHub *gst_egl_stream_hub_ref (GstEglStreamHub *hub);
void gst_egl_stream_hub_unref (GstEglStreamHub *hub);
const GstEglStreamHubParams *gst_egl_stream_hub_get_params (
    GstEglStreamHub *hub);

/* For the sink. The waits give GST_FLOW_FLUSHING while they are unlocked. That
 * nests, as a flush and a state change can overlap. */

void gst_egl_stream_hub_set_unlocked (GstEglStreamHub *hub, gboolean unlocked);
void gst_egl_stream_hub_set_wait_for_connection (
    GstEglStreamHub *hub, gboolean wait);

GstFlowReturn gst_egl_stream_hub_wait_for_consumer (GstEglStreamHub *hub);

/* The bit mask of the transports that the consumers use. */
guint gst_egl_stream_hub_get_transports (GstEglStreamHub *hub);

/* A frame is queued first and waits for room afterwards, so that it can go the
 * moment that there is some. */
void gst_egl_stream_hub_send (GstEglStreamHub *hub, GstEglStreamLoan *loan);
GstFlowReturn gst_egl_stream_hub_wait_for_room (GstEglStreamHub *hub);
guint gst_egl_stream_hub_count_loans (GstEglStreamHub *hub);

/* Ends the stream, and waits until the consumers have all of it. */
GstFlowReturn gst_egl_stream_hub_drain (GstEglStreamHub *hub);

/* Drops the frames that have not been sent, and undoes the end. */
void gst_egl_stream_hub_flush (GstEglStreamHub *hub);

/* Asks the outlets to finish, and gives them a moment to. */
void gst_egl_stream_hub_close (GstEglStreamHub *hub);

/* For the threads that serve consumers. */

void gst_egl_stream_hub_warn (GstEglStreamHub *hub, const GError *error);
/* Posts @error, and fails the sink. */
void gst_egl_stream_hub_fail (GstEglStreamHub *hub, const GError *error);

/* Runs @serve in a thread of its own, with a new outlet. */
typedef void (*GstEglStreamServeFunc) (
    GstEglStreamHub *hub, GstEglStreamOutlet *outlet, gpointer data);
gboolean gst_egl_stream_hub_add_outlet (GstEglStreamHub *hub,
    GstEglStreamServeFunc serve, gpointer data, GError **error);

/* Woken when the state changes, or a frame can be popped. */
GstEglStreamWaker *gst_egl_stream_outlet_get_waker (GstEglStreamOutlet *outlet);

/* From joining until leaving, the outlet gets frames and may hold up the sink.
 */
gboolean gst_egl_stream_outlet_join (GstEglStreamOutlet *outlet,
    GstEglStreamTransport transport, guint credit, GError **error);
void gst_egl_stream_outlet_leave (GstEglStreamOutlet *outlet);

/* Allows @count more frames; FALSE if that is more than the window. */
gboolean gst_egl_stream_outlet_grant (GstEglStreamOutlet *outlet, guint count);

/* The next frame, if there is one and credit for it. */
GstEglStreamLoan *gst_egl_stream_outlet_pop (GstEglStreamOutlet *outlet);

typedef struct
{
  gboolean ended; /* the sink has had EOS */
  gboolean empty; /* no frame is queued */
  gboolean closing;
} GstEglStreamOutletState;

GstEglStreamOutletState gst_egl_stream_outlet_get_state (
    GstEglStreamOutlet *outlet);

/* Whether the consumer has everything up to the end, and yet stays joined. */
void gst_egl_stream_outlet_set_drained (
    GstEglStreamOutlet *outlet, gboolean drained);

G_END_DECLS
