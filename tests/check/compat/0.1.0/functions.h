/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The public functions and structures of release 0.1.0. */

FUNCTION (gst_surface_cuda_buffer_wrap, GstBuffer *, const GstVideoInfo *,
    const GstSurfaceCudaPlane *, struct CUevent_st *, GDestroyNotify, gpointer,
    GError **);
FUNCTION (gst_surface_cuda_buffer_map, gboolean, GstBuffer *,
    const GstVideoInfo *, GstMapFlags, struct CUstream_st *,
    GstSurfaceCudaMap *, GError **);
FUNCTION (gst_surface_cuda_buffer_unmap, void, GstSurfaceCudaMap *);

/* Sizes and offsets are in pointers. */
STRUCTURE (GstSurfaceCudaPlane, 2);
MEMBER (GstSurfaceCudaPlane, data, gpointer, 0);
MEMBER (GstSurfaceCudaPlane, pitch, gsize, 1);

STRUCTURE (GstSurfaceCudaMap, 14);
MEMBER (GstSurfaceCudaMap, n_planes, guint, 0);
MEMBER (GstSurfaceCudaMap, planes, GstSurfaceCudaPlane[4], 1);
