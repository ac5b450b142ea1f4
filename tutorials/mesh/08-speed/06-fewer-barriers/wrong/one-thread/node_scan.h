#include "mesh/rt.h"

enum { THREADS = 256 };

/* All threads call this together.
 * Each gets the sum of v over itself and the threads before it. */
static uint32_t node_scan(const mesh_ctx *c, uint32_t v) {
    MESH_SHARED(uint32_t, all, THREADS);
    all[mesh_ctx_thread(c)] = v;
    mesh_ctx_block_barrier(c);
    for (uint32_t t = 1; mesh_ctx_leader(c) && t < THREADS; t++) all[t] += all[t - 1];
    mesh_ctx_block_barrier(c);
    return all[mesh_ctx_thread(c)];
}
