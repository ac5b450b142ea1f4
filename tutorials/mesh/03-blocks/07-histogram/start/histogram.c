#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t[BINS], bins, THREADS); /* a row for each thread */
    uint32_t t = mesh_ctx_thread(c);

    /* TODO: clear row t, count in it, wait, and add up column t. */
    bins[t][0] = 0;
    if (t < BINS) mesh_ctx_set_u32(c, OUT + 4 * t, 0);
    return 0;
}

MESH_PROGRAM(init, task);
