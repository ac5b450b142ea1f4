#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t i = mesh_ctx_thread(c);
    if (i < n) {
        uint32_t v = mesh_ctx_view_u32(c, 4 * i);
        mesh_ctx_set_u32(c, 4 * i, v * v);
    }
    return 0;
}

MESH_PROGRAM(init, task);
