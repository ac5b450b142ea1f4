#include <math.h>

#include "mesh/rt.h"

enum { IN = 0, OUT = 512 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Thread 0 goes through all the values alone. */
static float combine(const mesh_ctx *c, float v, bool largest) {
    MESH_SHARED(float, cells, 64);
    cells[mesh_ctx_thread(c)] = v;
    mesh_ctx_block_barrier(c);
    if (mesh_ctx_leader(c))
        for (uint32_t i = 1; i < 64; i++) cells[0] = largest ? fmaxf(cells[0], cells[i]) : cells[0] + cells[i];
    mesh_ctx_block_barrier(c);
    v = cells[0];
    mesh_ctx_block_barrier(c);
    return v;
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c);
    float score = t < n ? mesh_ctx_view_f32(c, IN + 4 * t) : -INFINITY;
    float largest = combine(c, score, true);
    float weight = t < n ? expf(score - largest) : 0;
    float sum = combine(c, weight, false);
    if (t < n) mesh_ctx_set_f32(c, OUT + 4 * t, weight / sum);
    return 0;
}

MESH_PROGRAM(init, task);
