#include "mesh/rt.h"

enum { THREADS = 256 };

/* All threads call this together.
 * Each gets the sum of v over itself and the threads before it. */
static uint32_t node_scan(const mesh_ctx *c, uint32_t v) {
    /* TODO: do the same with one barrier. */
    MESH_SHARED(uint32_t, sums, THREADS);
    uint32_t t = mesh_ctx_thread(c);

    for (uint32_t d = 1; d < THREADS; d *= 2) {
        sums[t] = v;
        mesh_ctx_block_barrier(c);
        if (t >= d) v += sums[t - d];
        mesh_ctx_block_barrier(c);
    }
    return v;
}
