/* The receiving end, which the next lesson explains. */
#include "mesh/rt.h"

static void copy(mesh_view rec, void *user) {
    *(uint32_t *)user = mesh_view_u32(rec, 4 * mesh_rt_lane());
}

static void init(const mesh_ctx *c) {}

/* Moves the oldest record to the start of the view, or zeros if there is none. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t word = 0;
    int32_t answer = mesh_ctx_pop_with(c, copy, &word);
    mesh_ctx_set_u32(c, 4 * mesh_ctx_lane(c), word);
    return answer;
}

MESH_PROGRAM(init, task);
