#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Reverses the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t lane = mesh_ctx_lane(c);
    uint32_t x = lane < n ? mesh_ctx_view_u32(c, 4 * lane) : 0;
    x = mesh_rt_shfl_down(mesh_rt_shfl_bfly(x, 31), 32 - n);
    if (lane < n) mesh_ctx_set_u32(c, 4 * lane, x);
    return 0;
}

MESH_PROGRAM(init, task);
