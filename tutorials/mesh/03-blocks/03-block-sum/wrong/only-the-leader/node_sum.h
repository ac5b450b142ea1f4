#include "mesh/rt.h"

enum { WARPS = 4 };

/* All threads call this together. Each gets the sum of everyone's v. */
static uint32_t node_sum(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, part, WARPS);
    uint32_t warp_total = mesh_rt_warp_reduce_u32(v, mesh_rt_add_u32);

    if (mesh_ctx_lane(c) == 0) part[mesh_ctx_warp(c)] = warp_total;
    mesh_ctx_block_barrier(c);

    uint32_t total = 0;
    if (mesh_ctx_leader(c)) {
        for (uint32_t w = 0; w < WARPS; w++) total += part[w];
    }
    return total;
}
