#include "mesh/rt.h"

enum { THREADS = 256 };

/* All threads call this together.
 * Each gets the sum of v over itself and the threads before it. */
static uint32_t node_scan(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, totals, THREADS / 32);
    uint32_t warp = mesh_ctx_warp(c);

    v = mesh_rt_warp_scan_u32(v, mesh_rt_add_u32);
    if (mesh_ctx_lane(c) == 31) totals[warp] = v;
    mesh_ctx_block_barrier(c);

    for (uint32_t w = 0; w < warp; w++) v += totals[w];
    return v;
}
