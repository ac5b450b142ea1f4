#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t mine[BINS] = {0}, each = (n + THREADS - 1) / THREADS;
    uint32_t first = each * mesh_ctx_thread(c);
    for (uint32_t i = first; i < first + each && i < n; i++)
        mine[mesh_ctx_view_u32(c, IN + 4 * i)]++;
    for (uint32_t bin = 0; bin < BINS; bin++) {
        uint32_t count = mesh_ctx_block_sum_u32(c, mine[bin]);
        if (mesh_ctx_leader(c)) mesh_ctx_set_u32(c, OUT + 4 * bin, count);
    }
    return 0;
}

MESH_PROGRAM(init, task);
