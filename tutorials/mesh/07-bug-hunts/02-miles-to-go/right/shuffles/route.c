#include "mesh/rt.h"

/* Byte offsets in the view. */
enum { LEGS = 0, TO_GO = 1024 };

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t lane = mesh_ctx_lane(c), beyond = 0;
    for (uint32_t batches = (n + 31) / 32; batches > 0; batches--) {
        uint32_t i = 32 * batches - 1 - lane;
        uint32_t leg = i < n ? mesh_ctx_view_u32(c, LEGS + 4 * i) : 0;
        uint32_t to_go = beyond + mesh_rt_warp_scan_u32(leg, mesh_rt_add_u32);
        if (i < n) mesh_ctx_set_u32(c, TO_GO + 4 * i, to_go);
        beyond = mesh_rt_shfl_idx(to_go, 31);
    }
    return beyond;
}

MESH_PROGRAM(init, task);
