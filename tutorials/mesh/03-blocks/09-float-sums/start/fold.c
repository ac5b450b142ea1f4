#include "mesh/rt.h"

enum { CELLS = 64 };       /* one for each thread */
enum { SUM = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(float, cell, CELLS);
    uint32_t t = mesh_ctx_thread(c);
    cell[t] = t < n ? mesh_ctx_view_f32(c, IN + 4 * t) : 0;
    mesh_ctx_block_barrier(c);

    /* TODO: fold the cells in halves instead. */
    if (t == 0) {
        for (uint32_t i = 1; i < CELLS; i++) cell[0] += cell[i];
    }

    if (t == 0) mesh_ctx_set_f32(c, SUM, cell[0]);
    return 0;
}

MESH_PROGRAM(init, task);
