#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Replaces the first n numbers of the view with their running totals. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t lane = mesh_ctx_lane(c);
    uint32_t x = lane < n ? mesh_ctx_view_u32(c, 4 * lane) : 0;
    for (uint32_t d = 1; d < 32; d *= 2) {
        uint32_t before = mesh_rt_shfl_idx(x, lane - d);
        if (lane >= d) x += before;
    }
    if (lane < n) mesh_ctx_set_u32(c, 4 * lane, x);
    return 0;
}

MESH_PROGRAM(init, task);
