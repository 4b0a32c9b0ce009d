/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* eglstreamsink and eglstreamsrc.
 *
 *   sink/       exporter -> dispatcher -> a sender and a producer per consumer
 *   src/        consumer -> receiver
 *   transport/  how pixels cross: shared memory, or an EGLStream
 *   wire/       the socket and its messages
 *
 * sink/ and src/ use transport/, which uses wire/.
 *
 * Every connection has a thread at each end, which makes all the calls that a
 * peer could delay. An element only queues work for that thread and never has
 * to join it, so no peer can hold up a state change. The thread outlives the
 * element for as long as frames are out. */

#include "config.h"

#include <ext/eglstream/wire/gsteglstream.h>

GST_ELEMENT_REGISTER_DECLARE (eglstreamsink);
GST_ELEMENT_REGISTER_DECLARE (eglstreamsrc);

static gboolean
plugin_init (GstPlugin *plugin)
{
  GST_DEBUG_CATEGORY_INIT (gst_egl_stream_debug, "eglstream", 0,
      "Sessions and transports of eglstreamsink and eglstreamsrc");

  return GST_ELEMENT_REGISTER (eglstreamsink, plugin) &&
      GST_ELEMENT_REGISTER (eglstreamsrc, plugin);
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, surfaceeglstream,
    "Shares video frames between processes and applications", plugin_init,
    VERSION, GST_LICENSE, GST_PACKAGE_NAME, GST_PACKAGE_ORIGIN)
