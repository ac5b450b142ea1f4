#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Reverses the first n words of the view, where n is at most 64. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t padding = mesh_ctx_thread(c);
    for (uint32_t i = 0; i < n; i++) padding = padding * padding + n;
    for (uint32_t i = 0; mesh_ctx_leader(c) && i < n / 2; i++) {
        uint32_t j = n - 1 - i, word = mesh_ctx_view_u32(c, 4 * i);
        mesh_ctx_set_u32(c, 4 * i, mesh_ctx_view_u32(c, 4 * j));
        mesh_ctx_set_u32(c, 4 * j, word);
    }
    return mesh_ctx_block_sum_u32(c, padding);
}

MESH_PROGRAM(init, task);
