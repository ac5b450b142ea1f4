#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t[BINS], bins, THREADS); /* a row for each thread */
    uint32_t t = mesh_ctx_thread(c);

    for (uint32_t bin = 0; bin < BINS; bin++) bins[t][bin] = 0;
    for (uint32_t i = t; i < n; i += THREADS)
        bins[t][mesh_ctx_view_u32(c, IN + 4 * i)]++;
    mesh_ctx_block_barrier(c);

    if (t < BINS) {
        uint32_t count = 0;
        for (uint32_t row = 0; row < THREADS; row++) count += bins[row][t];
        mesh_ctx_set_u32(c, OUT + 4 * t, count);
    }
    return 0;
}

MESH_PROGRAM(init, task);
