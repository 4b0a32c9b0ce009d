/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The smallest user of the installed header: it asks for a frame's CUDA planes.
 * With no CUDA context on the thread, that fails with the reason.
 *
 *   cc installed-header.c $(pkg-config --cflags --libs gst-surface-1.0)
 */

#include <gst/surface/gstsurfacecuda.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  g_autoptr (GstBuffer) buffer = NULL;
  g_autoptr (GError) error = NULL;
  GstSurfaceCudaMap map;
  GstVideoInfo info;

  gst_init (&argc, &argv);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV24, 64, 48);
  buffer = gst_buffer_new_allocate (NULL, GST_VIDEO_INFO_SIZE (&info), NULL);

  if (gst_surface_cuda_buffer_map (
          buffer, &info, GST_MAP_READ, NULL, &map, &error)) {
    fprintf (stderr, "The frame was mapped with no context\n");
    gst_surface_cuda_buffer_unmap (&map);
    return 1;
  }

  printf ("As expected: %s\n", error->message);
  return !g_error_matches (
      error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
}
