#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Reverses the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg, lane = mesh_ctx_lane(c);
    uint32_t x = lane < n ? mesh_ctx_view_u32(c, 4 * (n - 1 - lane)) : 0;
    x = mesh_rt_shfl_idx(x, lane);
    mesh_rt_warp_sync();
    if (lane < n) mesh_ctx_set_u32(c, 4 * lane, x);
    return 0;
}

MESH_PROGRAM(init, task);
