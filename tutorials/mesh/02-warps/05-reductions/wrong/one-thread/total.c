#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Returns the sum of the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t sum = 0;
    for (uint32_t i = 0; mesh_ctx_leader(c) && i < n; i++) {
        sum += mesh_ctx_view_u32(c, 4 * i);
    }
    for (uint32_t d = 16; d > 0; d /= 2) {
        sum += mesh_rt_shfl_down(sum, d);
    }
    return sum;
}

MESH_PROGRAM(init, task);
