#include "mesh/rt.h"

/* Every lane runs this on the one record. */
static void fill(mesh_view rec, void *user) {
    uint32_t n = *(uint32_t *)user, lane = mesh_rt_lane();
    mesh_view_set_u32(rec, 4 * lane, n * (lane + 1));
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t sink; /* its slot; 4 is the length of its name */
    if (!mesh_ctx_find(c, "sink", 4, &sink)) return MESH_R_BAD_OP;
    return mesh_ctx_push_with(c, sink, fill, &arg);
}

MESH_PROGRAM(init, task);
