/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "private.h"

#include <sys/mman.h>

enum
{
  DEFAULT = 0,
  CUDA_DEVICE = 2,
  SURFACE_ARRAY = 4
};

#define STALE 0xdd
#define PAGE 65536

/* Each list ends with 0. */
static const struct
{
  GstVideoFormat format;
  guint colors[6];
} formats[] = {
  { GST_VIDEO_FORMAT_GRAY8, { 1, 88 * LATER_ABI } },
  { GST_VIDEO_FORMAT_GRAY16_LE, { 92 * LATER_ABI } },
  { GST_VIDEO_FORMAT_RGBA, { 19 } },
  { GST_VIDEO_FORMAT_I420, { 2, 4, 31, 32, 35 } },
  { GST_VIDEO_FORMAT_NV12, { 6, 7, 33, 34, 36 } },
  { GST_VIDEO_FORMAT_P010_10LE, { 29, 37, 38, 39, 40 } },
  { GST_VIDEO_FORMAT_Y444, { 18, 71, 72, 73, 74 } },
  { GST_VIDEO_FORMAT_NV24, { 52, 55, 57, 59, 104 * LATER_ABI } },
};

StandInSetup stand_in_setup;

static GMutex lock;
static StandInCounts counts;
static GSList *surfaces;
static guint64 last_fd = 1000;

#define LOCK_FOR_SCOPE \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock)

StandInCounts
stand_in_count (void)
{
  LOCK_FOR_SCOPE;

  return counts;
}

void
stand_in_set_up (const StandInSetup *setup)
{
  LOCK_FOR_SCOPE;

  RULE (counts.live == 0, "%d things are still live", counts.live);
  counts = (StandInCounts){ 0 };
  gst_clear_object (&stand_in_setup.gpu);
  stand_in_setup = *setup;
  if (setup->gpu) {
    gst_object_ref (setup->gpu);
    gpu_set_up ();
  }
}

void
stand_in_add_user (Surface *surface, gint change)
{
  LOCK_FOR_SCOPE;

  surface->users += change;
  counts.live += change;
  counts.attached += change > 0;
}

static gboolean
fails (const gchar *call)
{
  LOCK_FOR_SCOPE;

  if (g_strcmp0 (call, stand_in_setup.failing) != 0)
    return FALSE;
  if (stand_in_setup.n_spared == 0)
    return TRUE;
  stand_in_setup.n_spared--;
  return FALSE;
}

/* By the dma-buf or the address, as the struct may be a copy. */
static Surface *
find (const Batch *batch)
{
  LOCK_FOR_SCOPE;

  for (GSList *l = surfaces; l; l = l->next) {
    Surface *surface = l->data;

    if (surface->image.fd == batch->images->fd &&
        surface->image.data == batch->images->data)
      return surface;
  }
  g_error ("libnvbufsurface stand-in: no such surface is alive");
}

static const GstVideoFormatInfo *
find_format (guint color)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    for (const guint *c = formats[i].colors; *c; c++) {
      if (*c == color)
        return gst_video_format_get_info (formats[i].format);
    }
  }
  return NULL;
}

static gpointer
map_pages (gsize size, int protection)
{
  /* The page after it faults. */
  guint8 *pages = mmap (
      NULL, size + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  RULE (pages != MAP_FAILED && mprotect (pages, size, protection) == 0,
      "out of address space");
  return pages;
}

static void
lay_out (Image *image, const GstVideoFormatInfo *format)
{
  image->n_planes = format->n_planes;
  for (guint i = 0; i < image->n_planes; i++) {
    image->widths[i] = image->width >> format->w_sub[i];
    image->heights[i] = image->height >> format->h_sub[i];
    image->pixel_bytes[i] = format->pixel_stride[i];
    image->pitches[i] = GST_ROUND_UP_N (
                            image->widths[i] * image->pixel_bytes[i], 256) +
        256 * i;
    image->offsets[i] = image->size;
    image->sizes[i] = GST_ROUND_UP_N (
        image->pitches[i] * image->heights[i], PAGE);
    image->size += image->sizes[i];
  }
  image->pitch = image->pitches[0];
}

int
NvBufSurfaceCreate (Batch **batch, guint32 n, Request *request)
{
  const GstVideoFormatInfo *format = find_format (request->color);
  StandInBoard board = stand_in_setup.board;
  gboolean array = request->type == SURFACE_ARRAY ||
      (request->type == DEFAULT && board == STAND_IN_ORIN);
  Surface *self;

  RULE (n == 1 && request->size == 0, "only single images are stood in for");
#if LATER_ABI
  for (guint i = 0; i < 4; i++)
    RULE (!request->reserved[i], "the request is not zeroed");
#endif
  if (!format || (array && board == STAND_IN_DESKTOP) || fails ("Create"))
    return -1;

  self = g_new0 (Surface, 1);
  self->batch = (Batch){ .gpu = request->gpu,
    .n_images = 1,
    .type = request->type,
    .images = &self->image };
  self->image = (Image){ .width = request->width,
    .height = request->height,
    .color = request->color,
    .layout = request->layout };
  lay_out (&self->image, format);

  if (stand_in_setup.gpu)
    gpu_allocate (self);
  else
    self->storage = memset (
        g_malloc (self->image.size), STALE, self->image.size);
  self->image.data = array || !stand_in_setup.gpu ?
      GSIZE_TO_POINTER (0xdead00) :
      self->storage;

  g_mutex_lock (&lock);
  self->image.fd = array ? ++last_fd : 0;
  surfaces = g_slist_prepend (surfaces, self);
  counts.live++;
  counts.created++;
  counts.color = (gint) request->color;
  g_mutex_unlock (&lock);

  *batch = &self->batch;
  return 0;
}

int
NvBufSurfaceDestroy (Batch *batch)
{
  g_autofree Surface *self = (Surface *) batch;
  gint users;

  g_mutex_lock (&lock);
  RULE (g_slist_find (surfaces, self), "that is not the struct that was made");
  surfaces = g_slist_remove (surfaces, self);
  users = self->users;
  g_mutex_unlock (&lock);

  RULE (users == 0, "a surface is destroyed with %d mappings", users);
  if (stand_in_setup.gpu)
    gpu_free (self);
  else
    g_free (self->storage);

  g_mutex_lock (&lock);
  counts.live--;
  g_mutex_unlock (&lock);
  return 0;
}

static void
copy_plane (Surface *self, guint plane, guint8 *host, gsize pitch,
    gsize row_bytes, guint rows, gboolean to_surface)
{
  if (stand_in_setup.gpu) {
    gpu_copy (self, plane, host, pitch, row_bytes, rows, to_surface);
    return;
  }

  for (gsize y = 0; y < rows; y++) {
    guint8 *row = self->storage + self->image.offsets[plane] +
        y * self->image.pitches[plane];

    memcpy (to_surface ? row : host + y * pitch,
        to_surface ? host + y * pitch : row, row_bytes);
  }
}

int
NvBufSurfaceMap (Batch *batch, int index, int plane, guint32 access)
{
  Surface *self = find (batch);
  Image *image = batch->images;

  RULE (index == 0 && plane == -1, "only all planes are stood in for");
  RULE (!image->mapped[0], "a surface is mapped twice");
  RULE (image->layout == 0, "the CPU would see block-linear bytes as rows");
  if (!image->fd || fails ("Map"))
    return -1;

  for (guint i = 0; i < image->n_planes; i++)
    image->mapped[i] = memset (
        map_pages (image->sizes[i], PROT_READ | PROT_WRITE), STALE,
        image->sizes[i]);
  image->reserved[0] = GUINT_TO_POINTER (access);
  stand_in_add_user (self, 1);
  return 0;
}

int
NvBufSurfaceUnMap (Batch *batch, int index, int plane)
{
  Image *image = batch->images;

  RULE (image->mapped[0], "the surface is not mapped");
  for (guint i = 0; i < image->n_planes; i++)
    munmap (g_steal_pointer (&image->mapped[i]), image->sizes[i] + PAGE);
  stand_in_add_user (find (batch), -1);
  return 0;
}

static int
sync_mapping (Batch *batch, gboolean to_surface)
{
  Image *image = batch->images;

  RULE (image->mapped[0], "a surface is synced, but not mapped");
  RULE (!to_surface || image->reserved[0], "the mapping is for reading");
  for (guint i = 0; i < image->n_planes; i++)
    copy_plane (find (batch), i, image->mapped[i], image->pitches[i],
        image->pitches[i], image->heights[i], to_surface);
  return 0;
}

int
NvBufSurfaceSyncForCpu (Batch *batch, int index, int plane)
{
  return fails ("SyncForCpu") ? -1 : sync_mapping (batch, FALSE);
}

int
NvBufSurfaceSyncForDevice (Batch *batch, int index, int plane)
{
  if (fails ("coherence"))
    return 0;
  return fails ("SyncForDevice") ? -1 : sync_mapping (batch, TRUE);
}

int
NvBufSurfaceMapEglImage (Batch *batch, int index)
{
  Surface *self = find (batch);

  RULE (!batch->images->egl_image, "a surface gets a second EGL image");
  if (!stand_in_setup.gpu || stand_in_setup.board != STAND_IN_ORIN ||
      fails ("MapEglImage"))
    return -1;

  batch->images->egl_image = gpu_make_egl_image (self);
  stand_in_add_user (self, 1);
  return 0;
}

int
NvBufSurfaceUnMapEglImage (Batch *batch, int index)
{
  RULE (batch->images->egl_image, "the surface has no EGL image");
  gpu_free_egl_image (g_steal_pointer (&batch->images->egl_image));
  stand_in_add_user (find (batch), -1);
  return 0;
}

#if LATER_ABI
int
NvBufSurfaceGetDeviceInfo (guint8 *info)
{
  memset (info, 0, 72);
  info[0] = stand_in_setup.board == STAND_IN_ORIN ? 1 : 2;
  info[4] = info[5] = stand_in_setup.board != STAND_IN_DESKTOP;
  return 0;
}

int
NvBufSurfaceMapCudaBuffer (Batch *batch, int index)
{
  Surface *self = find (batch);
  gpointer *buffer;

  RULE (!batch->images->cuda_buffer, "a surface gets a second CUDA buffer");
  if (!stand_in_setup.gpu || stand_in_setup.board != STAND_IN_THOR ||
      !self->image.fd || fails ("MapCudaBuffer"))
    return -1;

  buffer = batch->images->cuda_buffer = g_new0 (gpointer, 12);
  buffer[1] = self->mipmap ? self->image.data : self->storage;
  buffer[3] = self->mipmap;
  stand_in_add_user (self, 1);
  return 0;
}

int
NvBufSurfaceUnMapCudaBuffer (Batch *batch, int index)
{
  RULE (batch->images->cuda_buffer, "the surface has no CUDA buffer");
  g_clear_pointer (&batch->images->cuda_buffer, g_free);
  stand_in_add_user (find (batch), -1);
  return 0;
}
#endif

typedef struct
{
  GstMemory parent;
  Batch *batch;
} Memory;

static gpointer
memory_map (GstMemory *memory, GstMapInfo *map, gsize size)
{
  const Batch *batch = ((Memory *) memory)->batch;
  Batch *copy = g_memdup2 (batch, sizeof *batch);

  copy->images = g_memdup2 (batch->images, sizeof *batch->images);
  return copy;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *map)
{
  g_free (((Batch *) map->data)->images);
  g_free (map->data);
}

static void
memory_free (GstAllocator *allocator, GstMemory *memory)
{
  NvBufSurfaceDestroy (((Memory *) memory)->batch);
  g_free (memory);
}

typedef GstAllocator StandInAllocator;
typedef GstAllocatorClass StandInAllocatorClass;
GType stand_in_allocator_get_type (void);
G_DEFINE_TYPE (StandInAllocator, stand_in_allocator, GST_TYPE_ALLOCATOR);

static void
stand_in_allocator_class_init (StandInAllocatorClass *klass)
{
  klass->free = memory_free;
}

static void
stand_in_allocator_init (StandInAllocator *self)
{
  self->mem_type = "StandIn";
  self->mem_map_full = memory_map;
  self->mem_unmap_full = memory_unmap;
}

GstMemory *
stand_in_memory_new (const GstVideoInfo *info, gboolean block_linear)
{
  g_autoptr (GstAllocator) allocator = gst_object_ref_sink (
      g_object_new (stand_in_allocator_get_type (), NULL));
  Request request = { .width = GST_ROUND_UP_2 (info->width),
    .height = GST_ROUND_UP_2 (info->height),
    .layout = block_linear,
    .type = stand_in_setup.board == STAND_IN_DESKTOP ? CUDA_DEVICE :
                                                       SURFACE_ARRAY };
  Memory *self = g_new (Memory, 1);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    if (formats[i].format == GST_VIDEO_INFO_FORMAT (info))
      request.color = formats[i].colors[0];
  }
  RULE (NvBufSurfaceCreate (&self->batch, 1, &request) == 0, "no %s surface",
      GST_VIDEO_INFO_NAME (info));
  self->batch->n_filled = 1;
  gst_memory_init (&self->parent, GST_MEMORY_FLAG_NO_SHARE, allocator, NULL,
      sizeof (Batch), 0, 0, sizeof (Batch));
  return &self->parent;
}

static void
transfer (GstBuffer *buffer, const GstVideoFrame *frame, gboolean to_surface)
{
  const Batch *batch;
  Surface *self;
  GstMapInfo map;

  RULE (gst_buffer_n_memory (buffer) == 1 &&
          gst_buffer_get_size (buffer) == sizeof (Batch),
      "a buffer of %zu bytes is no NvBufSurface", gst_buffer_get_size (buffer));
  RULE (!gst_buffer_get_video_meta (buffer), "NVMM has no video meta");
  RULE (gst_buffer_map (buffer, &map, GST_MAP_READ), "it cannot be mapped");
  batch = (const Batch *) map.data;
  self = find (batch);
  RULE (batch->n_filled == 1, "%u images are filled", batch->n_filled);
  RULE (self->image.fd || stand_in_setup.board == STAND_IN_DESKTOP,
      "a Jetson's encoder takes no CUDA memory");
  RULE (find_format (self->image.color) == frame->info.finfo,
      "colour format %u is not %s", self->image.color, frame->info.finfo->name);
  gst_buffer_unmap (buffer, &map);

  for (guint i = 0; i < self->image.n_planes; i++) {
    guint width = GST_VIDEO_FRAME_COMP_WIDTH (frame, i),
          rows = GST_VIDEO_FRAME_COMP_HEIGHT (frame, i);

    RULE (width <= self->image.widths[i] && rows <= self->image.heights[i],
        "plane %u is too small", i);
    copy_plane (self, i, frame->data[i], frame->info.stride[i],
        (gsize) width * self->image.pixel_bytes[i], rows, to_surface);
  }
}

void
stand_in_write (GstBuffer *buffer, const GstVideoFrame *frame)
{
  transfer (buffer, frame, TRUE);
}

void
stand_in_read (GstBuffer *buffer, GstVideoFrame *frame)
{
  transfer (buffer, frame, FALSE);
}
