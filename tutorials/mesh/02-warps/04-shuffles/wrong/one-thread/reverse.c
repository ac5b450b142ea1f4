#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Reverses the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    mesh_rt_shfl_idx(arg, 0);
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < arg / 2; i++) {
        uint32_t j = arg - 1 - i, x = mesh_ctx_view_u32(c, 4 * i);
        mesh_ctx_set_u32(c, 4 * i, mesh_ctx_view_u32(c, 4 * j));
        mesh_ctx_set_u32(c, 4 * j, x);
    }
    return 0;
}

MESH_PROGRAM(init, task);
