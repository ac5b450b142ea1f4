#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t, bins, BINS);
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t bin = 0; bin < BINS; bin++) bins[bin] = 0;
    for (uint32_t i = 0; i < n; i++) bins[mesh_ctx_view_u32(c, IN + 4 * i)]++;
    for (uint32_t bin = 0; bin < BINS; bin++) mesh_ctx_set_u32(c, OUT + 4 * bin, bins[bin]);
    return 0;
}

MESH_PROGRAM(init, task);
