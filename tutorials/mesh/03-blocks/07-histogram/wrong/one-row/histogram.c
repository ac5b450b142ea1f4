#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t[BINS], bins, THREADS); /* a row for each thread */
    uint32_t t = mesh_ctx_thread(c);

    if (t < BINS) bins[0][t] = 0;
    mesh_ctx_block_barrier(c);
    for (uint32_t i = t; i < n; i += THREADS)
        bins[0][mesh_ctx_view_u32(c, IN + 4 * i)]++;
    mesh_ctx_block_barrier(c);
    if (t < BINS) mesh_ctx_set_u32(c, OUT + 4 * t, bins[0][t]);
    return 0;
}

MESH_PROGRAM(init, task);
