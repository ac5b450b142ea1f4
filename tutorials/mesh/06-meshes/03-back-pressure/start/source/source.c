#include "../number.h"

static void init(const mesh_ctx *c) {}

/* Sends the first arg words of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t square;
    if (!mesh_ctx_find(c, "square", 6, &square)) return MESH_R_BAD_OP;
    for (uint32_t i = 0; i < arg; i++) {
        uint32_t x = mesh_ctx_view_u32(c, 4 * i);
        while (mesh_ctx_push_with(c, square, fill, &x) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
        if (mesh_ctx_leader(c)) mesh_ctx_count(c, 0, 1);
    }
    return 0;
}

MESH_PROGRAM(init, task);
