#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Returns the sum of the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t sum = 0;
    MESH_CTX_FOR_STRIDED(c, n, i) {
        sum += mesh_ctx_view_u32(c, 4 * i);
    }
    /* TODO: gather the sums of all 32 lanes in lane 0. */
    return sum;
}

MESH_PROGRAM(init, task);
