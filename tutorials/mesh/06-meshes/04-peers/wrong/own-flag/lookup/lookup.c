#include "../layout.h"
#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Looks up an index for each thread, in version arg of the table. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c), index = mesh_ctx_view_u32(c, INDICES + 4 * t);
    uint32_t slot;
    if (!mesh_ctx_find(c, "table", 5, &slot)) return MESH_R_BAD_OP;
    mesh_view table;
    if (!mesh_ctx_peer_view(c, slot, &table)) return MESH_R_BAD_OP;
    while (mesh_rt_ld_acquire(mesh_view_ptr(mesh_ctx_view(c)) + READY) != arg)
        mesh_rt_nanosleep(100);
    mesh_ctx_set_u32(c, ANSWERS + 4 * t, mesh_view_u32(table, ENTRIES + 4 * index));
    return 0;
}

MESH_PROGRAM(init, task);
