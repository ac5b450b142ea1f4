#include "mesh/rt.h"

enum { WARPS = 4 };

/* All threads call this together. Each gets the sum of everyone's v. */
static uint32_t node_sum(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, total, 1);
    if (mesh_ctx_leader(c)) total[0] = 0;
    mesh_ctx_block_barrier(c);
    mesh_rt_atom_add(&total[0], v);
    mesh_ctx_block_barrier(c);
    return total[0];
}
