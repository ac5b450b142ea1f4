#include "mesh/rt.h"

enum { WARPS = 4 };

/* All threads call this together. Each gets the sum of everyone's v. */
static uint32_t node_sum(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, part, WARPS);
    uint32_t warp_total = mesh_rt_warp_reduce_u32(v, mesh_rt_add_u32);

    /* TODO: bring the warps' totals together in part, and return their sum. */
    (void)part; /* says that it is unused on purpose; remove this line */
    return warp_total;
}
