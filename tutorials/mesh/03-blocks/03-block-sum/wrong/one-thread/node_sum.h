#include "mesh/rt.h"

enum { WARPS = 4 };

/* All threads call this together. Each gets the sum of everyone's v. */
static uint32_t node_sum(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, all, 32 * WARPS);
    all[mesh_ctx_thread(c)] = v;
    mesh_ctx_block_barrier(c);
    for (uint32_t t = 1; mesh_ctx_leader(c) && t < 32 * WARPS; t++) all[0] += all[t];
    mesh_ctx_block_barrier(c);
    return all[0];
}
