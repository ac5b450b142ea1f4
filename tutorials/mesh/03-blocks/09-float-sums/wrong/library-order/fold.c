#include "mesh/rt.h"

enum { CELLS = 64 };       /* one for each thread */
enum { SUM = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(float, cell, CELLS);
    uint32_t t = mesh_ctx_thread(c);
    cell[t] = t < n ? mesh_ctx_view_f32(c, IN + 4 * t) : 0;
    mesh_ctx_block_barrier(c);

    cell[t] = mesh_ctx_block_sum_f32(c, cell[t]);

    if (t == 0) mesh_ctx_set_f32(c, SUM, cell[0]);
    return 0;
}

MESH_PROGRAM(init, task);
