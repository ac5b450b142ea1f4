#include "mesh/rt.h"

/* Every lane runs this on the one record. */
static void copy(mesh_view rec, void *user) {
    *(mesh_view *)user = rec;
}

static void init(const mesh_ctx *c) {}

/* Adds up the next arg records, word by word. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < arg; i++) {
        mesh_view rec;
        while (mesh_ctx_pop_with(c, copy, &rec) == MESH_PIPE_NONE)
            mesh_rt_nanosleep(100);
        total += mesh_view_u32(rec, 4 * mesh_ctx_lane(c));
    }
    mesh_ctx_set_u32(c, 4 * mesh_ctx_lane(c), total);
    return 0;
}

MESH_PROGRAM(init, task);
