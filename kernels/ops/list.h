/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every op file, and the table of their ops. */

#include "kernels/ops/depth-pack.h"
#include "kernels/ops/depth-unpack.h"
#include "kernels/ops/fill.h"
#include "kernels/ops/gray16-bin.h"
#include "kernels/ops/gray16-cells.h"
#include "kernels/ops/gray16-clahe.h"
#include "kernels/ops/gray16-correct.h"
#include "kernels/ops/gray16-despeckle.h"
#include "kernels/ops/gray16-detail.h"
#include "kernels/ops/gray16-denoise.h"
#include "kernels/ops/gray16-equalize.h"
#include "kernels/ops/gray16-extent.h"
#include "kernels/ops/gray16-histogram.h"
#include "kernels/ops/gray16-import.h"
#include "kernels/ops/gray16-legend.h"
#include "kernels/ops/gray16-measure.h"
#include "kernels/ops/gray16-noise.h"
#include "kernels/ops/gray16-pack.h"
#include "kernels/ops/gray16-resample.h"
#include "kernels/ops/gray16-select.h"
#include "kernels/ops/gray16-stripes.h"
#include "kernels/ops/gray16-tensor.h"
#include "kernels/ops/gray16-tiles.h"
#include "kernels/ops/gray16-to-luma.h"
#include "kernels/ops/gray16-to-rgba.h"
#include "kernels/ops/gray16-to-yuv.h"
#include "kernels/ops/gray16-tone-curve.h"
#include "kernels/ops/gray16-turn.h"
#include "kernels/ops/gray16-unpack.h"
#include "kernels/ops/gray16-warp.h"
#include "kernels/ops/gray16-weigh.h"
#include "kernels/ops/gray16-window.h"
#include "kernels/ops/overlay-blend.h"
#include "kernels/ops/planes-merge.h"
#include "kernels/ops/planes-split.h"
#include "kernels/ops/planes-swap.h"
#include "kernels/ops/rgba-reorder.h"
#include "kernels/ops/texture-resample.h"
#include "kernels/ops/yuv-to-rgba.h"

/* clang-format off */
#define SURFACE_OPS(F) \
  F (depth_cells) \
  F (depth_pack) \
  F (depth_unpack) \
  F (fill) \
  F (gray16_bin) \
  F (gray16_cells) \
  F (gray16_census) \
  F (gray16_clahe) \
  F (gray16_correct) \
  F (gray16_despeckle) \
  F (gray16_destripe) \
  F (gray16_detail) \
  F (gray16_enlarge) \
  F (gray16_denoise) \
  F (gray16_denoise_plain) \
  F (gray16_equalize) \
  F (gray16_extent) \
  F (gray16_find_stripes) \
  F (gray16_histogram) \
  F (gray16_import_float) \
  F (gray16_import_packed) \
  F (gray16_import_words) \
  F (gray16_legend) \
  F (gray16_measure) \
  F (gray16_noise) \
  F (gray16_pack) \
  F (gray16_repair) \
  F (gray16_resample) \
  F (gray16_select) \
  F (gray16_tensor) \
  F (gray16_tiles) \
  F (gray16_to_i420) \
  F (gray16_to_i420_10) \
  F (gray16_to_luma16) \
  F (gray16_to_luma8) \
  F (gray16_to_nv12) \
  F (gray16_to_nv24) \
  F (gray16_to_p010) \
  F (gray16_to_rgb) \
  F (gray16_to_rgba) \
  F (gray16_to_y444) \
  F (gray16_to_y444_16) \
  F (gray16_tone_curve) \
  F (gray16_turn) \
  F (gray16_unpack) \
  F (gray16_warp) \
  F (gray16_weigh) \
  F (gray16_window) \
  F (overlay_blend) \
  F (planes_merge) \
  F (planes_split) \
  F (planes_swap) \
  F (rgba_reorder) \
  F (texture_resample) \
  F (yuv_to_rgba)
/* clang-format on */
