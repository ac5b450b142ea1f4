#include <math.h>

#include "mesh/rt.h"

enum { IN = 0, OUT = 512 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static float score(const mesh_ctx *c, uint32_t i) {
    return mesh_ctx_view_f32(c, IN + 4 * i);
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c);
    float largest = -INFINITY, total = 0;
    for (uint32_t i = 0; i < n; i++) largest = fmaxf(largest, score(c, i));
    for (uint32_t i = 0; i < n; i++) total += expf(score(c, i) - largest);
    mesh_ctx_block_sum_f32(c, total);
    if (t < n) mesh_ctx_set_f32(c, OUT + 4 * t, expf(score(c, t) - largest) / total);
    return 0;
}

MESH_PROGRAM(init, task);
