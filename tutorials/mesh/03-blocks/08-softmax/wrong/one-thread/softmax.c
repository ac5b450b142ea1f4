#include <math.h>

#include "mesh/rt.h"

enum { IN = 0, OUT = 512 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static float score(const mesh_ctx *c, uint32_t i) {
    return mesh_ctx_view_f32(c, IN + 4 * i);
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    mesh_ctx_block_barrier(c);
    if (!mesh_ctx_leader(c)) return 0;
    float largest = -INFINITY, total = 0;
    for (uint32_t i = 0; i < n; i++) largest = fmaxf(largest, score(c, i));
    for (uint32_t i = 0; i < n; i++) total += expf(score(c, i) - largest);
    for (uint32_t i = 0; i < n; i++)
        mesh_ctx_set_f32(c, OUT + 4 * i, expf(score(c, i) - largest) / total);
    return 0;
}

MESH_PROGRAM(init, task);
