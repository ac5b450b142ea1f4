#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Reverses the first n words of the view, where n is at most 64. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c);
    uint32_t word = 0;

    if (t < n) {
        word = mesh_ctx_view_u32(c, 4 * t);
        mesh_ctx_block_barrier(c);
    }
    if (t < n) mesh_ctx_set_u32(c, 4 * (n - 1 - t), word);
    return 0;
}

MESH_PROGRAM(init, task);
