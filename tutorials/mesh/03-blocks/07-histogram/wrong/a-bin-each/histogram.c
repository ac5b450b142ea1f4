#include "mesh/rt.h"

enum { THREADS = 64, BINS = 8 };
enum { OUT = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Counts the n words at IN, and writes BINS counts at OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c), count = 0;
    if (t % 8 != 0) return 0;
    for (uint32_t i = 0; i < n; i++) count += mesh_ctx_view_u32(c, IN + 4 * i) == t / 8;
    mesh_ctx_set_u32(c, OUT + 4 * (t / 8), count);
    return 0;
}

MESH_PROGRAM(init, task);
