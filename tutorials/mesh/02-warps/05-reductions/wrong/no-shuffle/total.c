#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Returns the sum of the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, total, 1);
    if (mesh_ctx_leader(c)) total[0] = 0;
    mesh_rt_warp_sync();
    MESH_CTX_FOR_STRIDED(c, arg, i) {
        mesh_rt_atom_add(&total[0], mesh_ctx_view_u32(c, 4 * i));
    }
    mesh_rt_warp_sync();
    return total[0];
}

MESH_PROGRAM(init, task);
