#include "../number.h"

static void init(const mesh_ctx *c) {}

/* Stores the next arg numbers in the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    for (uint32_t i = 0; i < arg; i++) {
        uint32_t x;
        while (mesh_ctx_pop_with(c, copy, &x) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
        mesh_rt_nanosleep(100000); /* Slow work. */
        if (mesh_ctx_leader(c)) {
            mesh_ctx_set_u32(c, 4 * i, x);
            mesh_ctx_count(c, 0, 1);
        }
    }
    return 0;
}

MESH_PROGRAM(init, task);
