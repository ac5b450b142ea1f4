#include "mesh/rt.h"
#include "hand_in.h"

static void init(const mesh_ctx *c) {}

/* All 32 threads run this, for each ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t t = 0; t < 32; t++) mesh_ctx_set_u32(c, 4 * t, (arg + t) * (arg + t));
    return arg * arg;
}

MESH_PROGRAM(init, task);
