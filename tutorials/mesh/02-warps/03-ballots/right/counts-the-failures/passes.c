#include "mesh/rt.h"

enum { PASS = 50 };

static void init(const mesh_ctx *c) {}

/* Returns how many of the n marks in the view are at least PASS. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t lane = mesh_ctx_lane(c);
    bool failed = lane >= arg || mesh_ctx_view_u32(c, 4 * lane) < PASS;
    return 32 - __builtin_popcount(mesh_rt_ballot(failed));
}

MESH_PROGRAM(init, task);
