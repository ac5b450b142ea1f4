#include "mesh/rt.h"

/* Every lane runs this on the one record. */
static void copy(mesh_view rec, void *user) {
    *(uint32_t *)user = mesh_view_u32(rec, 4 * mesh_rt_lane());
}

static void init(const mesh_ctx *c) {}

/* Adds up the next arg records, word by word. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < arg; i++) {
        uint32_t word;
        if (mesh_ctx_pop_with(c, copy, &word) == MESH_PIPE_OK) total += word;
    }
    mesh_ctx_set_u32(c, 4 * mesh_ctx_lane(c), total);
    return 0;
}

MESH_PROGRAM(init, task);
