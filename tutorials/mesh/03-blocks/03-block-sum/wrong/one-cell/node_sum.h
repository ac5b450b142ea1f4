#include "mesh/rt.h"

enum { WARPS = 4 };

/* All threads call this together. Each gets the sum of everyone's v. */
static uint32_t node_sum(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, part, WARPS);
    uint32_t warp_total = mesh_rt_warp_reduce_u32(v, mesh_rt_add_u32);

    if (mesh_ctx_leader(c)) part[0] = 0;
    mesh_ctx_block_barrier(c);
    if (mesh_ctx_lane(c) == 0) part[0] += warp_total;
    mesh_ctx_block_barrier(c);
    return part[0];
}
