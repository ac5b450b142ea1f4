#include "../layout.h"
#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Squares the entries, and then announces them as version arg. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t off = ENTRIES + 4 * mesh_ctx_thread(c), x = mesh_ctx_view_u32(c, off);
    mesh_ctx_set_u32(c, off, x * x);
    mesh_ctx_block_barrier(c);
    if (mesh_ctx_leader(c))
        mesh_rt_st_release(mesh_view_ptr(mesh_ctx_view(c)) + READY, arg);
    return 0;
}

MESH_PROGRAM(init, task);
