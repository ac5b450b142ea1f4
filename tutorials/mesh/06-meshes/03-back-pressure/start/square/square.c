#include "../number.h"

static void init(const mesh_ctx *c) {}

/* Passes on the squares of the next arg numbers. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t sink;
    if (!mesh_ctx_find(c, "sink", 4, &sink)) return MESH_R_BAD_OP;
    for (uint32_t i = 0; i < arg; i++) {
        uint32_t x;
        while (mesh_ctx_pop_with(c, copy, &x) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(1000);
        x *= x;
        /* TODO: do not lose x when the pipe is full. */
        mesh_ctx_push_with(c, sink, fill, &x);
    }
    return 0;
}

MESH_PROGRAM(init, task);
