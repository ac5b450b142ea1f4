#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Replaces the first n numbers of the view with their running totals. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0, total = 0; i < arg; i++) {
        total += mesh_ctx_view_u32(c, 4 * i);
        mesh_ctx_set_u32(c, 4 * i, total);
    }
    return 0;
}

MESH_PROGRAM(init, task);
