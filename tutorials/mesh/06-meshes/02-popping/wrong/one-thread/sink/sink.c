#include "mesh/rt.h"

static void add(mesh_view rec, void *user) {
    for (uint32_t i = 0; mesh_rt_lane() == 0 && i < 32; i++)
        ((uint32_t *)user)[i] += mesh_view_u32(rec, 4 * i);
}

static void init(const mesh_ctx *c) {}

/* Adds up the next arg records, word by word. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t totals[32] = {0};
    for (uint32_t i = 0; i < arg; i++) {
        while (mesh_ctx_pop_with(c, add, totals) == MESH_PIPE_NONE) mesh_rt_nanosleep(100);
    }
    for (uint32_t i = 0; mesh_ctx_leader(c) && i < 32; i++)
        mesh_ctx_set_u32(c, 4 * i, totals[i]);
    return 0;
}

MESH_PROGRAM(init, task);
