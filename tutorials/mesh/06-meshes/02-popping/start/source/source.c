#include "mesh/rt.h"

static void fill(mesh_view rec, void *user) {
    mesh_view_set_u32(rec, 4 * mesh_rt_lane(), *(uint32_t *)user);
}

static void init(const mesh_ctx *c) {}

/* Sends the first arg rows of the view, of 32 words each. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t sink;
    if (!mesh_ctx_find(c, "sink", 4, &sink)) return MESH_R_BAD_OP;
    for (uint32_t row = 0; row < arg; row++) {
        mesh_rt_nanosleep(2000); /* A row takes time to make. */
        uint32_t word = mesh_ctx_view_u32(c, 4 * (32 * row + mesh_ctx_lane(c)));
        while (mesh_ctx_push_with(c, sink, fill, &word) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(100);
    }
    return 0;
}

MESH_PROGRAM(init, task);
