/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A CUDA program hands its own GRAY16 frames to gray16convert and gets NV24
 * back, in its own context and stream, with no copy and no wait on the host.
 *
 *   nvcc cuda-frames.cu \
 *       $(pkg-config --cflags --libs gst-surface-1.0 gstreamer-app-1.0)
 */

#include <cuda.h>
#include <cuda_runtime.h>
#include <dlfcn.h>
#include <gst/app/app.h>
#include <gst/surface/gstsurfacecuda.h>
#include <stdio.h>

#define WIDTH 1283
#define HEIGHT 721
#define N_FRAMES 1000
#define N_BUFFERS 3
#define EXIT_SKIPPED 77

#define MUST(call) g_assert_cmpint (call, ==, 0)

/* Looked up at run time, so that the program also starts without a driver. */
#define DRIVER(name) dlsym (dlopen ("libcuda.so.1", RTLD_NOW), name)

typedef CUresult (*CreateContext) (CUcontext *, unsigned flags, CUdevice);
typedef CUresult (*DestroyContext) (CUcontext);

static __device__ unsigned char
scene (int x, int y, int frame)
{
  return x + 3 * y + frame * (x % 7 + 1) + frame / 256;
}

static __global__ void
capture (unsigned char *data, size_t pitch, int frame)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;

  if (x < WIDTH)
    ((unsigned short *) (data + y * pitch))[x] = scene (x, y, frame) << 8 |
        0x55;
}

static __global__ void
verify (GstSurfaceCudaPlane luma, GstSurfaceCudaPlane chroma, int frame,
    unsigned long long *right)
{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const unsigned char *uv = (unsigned char *) chroma.data + y * chroma.pitch +
      2 * x;
  int count = __syncthreads_count (x < WIDTH &&
      ((unsigned char *) luma.data)[y * luma.pitch + x] ==
          scene (x, y, frame) &&
      uv[0] == 128 && uv[1] == 128);

  if (threadIdx.x == 0)
    atomicAdd (right, (unsigned long long) count);
}

static const dim3 grid ((WIDTH + 255) / 256, HEIGHT);

/* The planes that the pipeline is done with. */
static GAsyncQueue *idle;

static void
give_back (gpointer plane)
{
  g_async_queue_push (idle, plane);
}

static void
send_frame (GstAppSrc *src, const GstVideoInfo *info, int frame,
    cudaStream_t stream, cudaEvent_t ready)
{
  GstSurfaceCudaPlane *plane = (GstSurfaceCudaPlane *) g_async_queue_pop (idle);
  GError *error = NULL;
  GstBuffer *buffer;

  capture<<<grid, 256, 0, stream>>> (
      (unsigned char *) plane->data, plane->pitch, frame);
  MUST (cudaEventRecord (ready, stream));
  buffer = gst_surface_cuda_buffer_wrap (
      info, plane, ready, give_back, plane, &error);
  if (!buffer)
    g_error ("%s", error->message);
  gst_app_src_push_buffer (src, buffer);
}

static void
receive_frame (
    GstAppSink *sink, int frame, cudaStream_t stream, unsigned long long *right)
{
  GstSample *sample = gst_app_sink_try_pull_sample (sink, 60 * GST_SECOND);
  GError *error = NULL;
  GstSurfaceCudaMap map;
  GstVideoInfo info;

  if (!sample ||
      !gst_video_info_from_caps (&info, gst_sample_get_caps (sample)))
    g_error ("Frame %d did not arrive", frame);
  if (!gst_surface_cuda_buffer_map (gst_sample_get_buffer (sample), &info,
          GST_MAP_READ, stream, &map, &error))
    g_error ("%s", error->message);

  verify<<<grid, 256, 0, stream>>> (map.planes[0], map.planes[1], frame, right);
  gst_surface_cuda_buffer_unmap (&map);
  gst_sample_unref (sample);
}

int
main (int argc, char **argv)
{
  GstSurfaceCudaPlane planes[N_BUFFERS];
  unsigned long long *right, total;
  GstElement *pipeline, *src, *sink;
  cudaStream_t stream;
  cudaEvent_t ready;
  GstVideoInfo info;
  CUcontext context;
  GstCaps *caps;
  int n_devices;

  gst_init (&argc, &argv);
  if (cudaGetDeviceCount (&n_devices) != cudaSuccess || n_devices == 0) {
    printf ("There is no CUDA device\n");
    return EXIT_SKIPPED;
  }

  /* A program that is content with the primary context calls cudaSetDevice()
   * instead. */
  MUST (((CreateContext) DRIVER ("cuCtxCreate_v2")) (&context, 0, 0));
  MUST (cudaStreamCreateWithFlags (&stream, cudaStreamNonBlocking));
  MUST (cudaEventCreateWithFlags (&ready, cudaEventDisableTiming));
  MUST (cudaMalloc (&right, sizeof *right));
  MUST (cudaMemsetAsync (right, 0, sizeof *right, stream));
  idle = g_async_queue_new ();
  for (int i = 0; i < N_BUFFERS; i++) {
    MUST (
        cudaMallocPitch (&planes[i].data, &planes[i].pitch, 2 * WIDTH, HEIGHT));
    give_back (&planes[i]);
  }

  /* gray16convert runs in whichever context its input is in. */
  pipeline = gst_parse_launch ("appsrc name=in ! gray16convert ! "
                               "video/x-raw,format=NV24,colorimetry=1:3:5:1 ! "
                               "appsink name=out sync=false",
      NULL);
  src = gst_bin_get_by_name (GST_BIN (pipeline), "in");
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "out");
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY16_LE, WIDTH, HEIGHT);
  caps = gst_video_info_to_caps (&info);
  gst_app_src_set_caps (GST_APP_SRC (src), caps);
  gst_caps_unref (caps);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  send_frame (GST_APP_SRC (src), &info, 0, stream, ready);
  for (int frame = 0; frame < N_FRAMES; frame++) {
    if (frame + 1 < N_FRAMES)
      send_frame (GST_APP_SRC (src), &info, frame + 1, stream, ready);
    receive_frame (GST_APP_SINK (sink), frame, stream, right);
  }

  MUST (cudaMemcpyAsync (
      &total, right, sizeof total, cudaMemcpyDeviceToHost, stream));
  MUST (cudaStreamSynchronize (stream));
  gst_element_set_state (pipeline, GST_STATE_NULL);
  gst_object_unref (src);
  gst_object_unref (sink);
  gst_object_unref (pipeline);
  for (int i = 0; i < N_BUFFERS; i++)
    MUST (cudaFree (((GstSurfaceCudaPlane *) g_async_queue_pop (idle))->data));
  MUST (((DestroyContext) DRIVER ("cuCtxDestroy_v2")) (context));

  printf ("%llu of %llu pixels in %d frames are right\n", total,
      1ull * WIDTH * HEIGHT * N_FRAMES, N_FRAMES);
  return total != 1ull * WIDTH * HEIGHT * N_FRAMES;
}
