#include "mesh/rt.h"

enum { PIECE = 64 };                   /* one word for each thread */
enum { N = 0, IN = 1024, OUT = 2048 }; /* byte offsets in the view */

/* Word i of the input, or 0 beyond its ends. */
static uint32_t input(const mesh_ctx *c, int n, int i) {
    return i >= 0 && i < n ? mesh_ctx_view_u32(c, IN + 4 * i) : 0;
}

static void init(const mesh_ctx *c) {}

/* Does the piece that starts at word arg. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, cell, PIECE + 2);
    int n = mesh_ctx_view_u32(c, N), first = arg;
    int t = mesh_ctx_thread(c), i = first + t;
    cell[t] = input(c, n, i);
    mesh_ctx_block_barrier(c);
    uint32_t left = t == 0 ? input(c, n, i - 1) : cell[t - 1];
    uint32_t right = t == PIECE - 1 ? input(c, n, i + 1) : cell[t + 1];
    if (i < n) mesh_ctx_set_u32(c, OUT + 4 * i, left + cell[t] + right);
    return 0;
}

MESH_PROGRAM(init, task);
