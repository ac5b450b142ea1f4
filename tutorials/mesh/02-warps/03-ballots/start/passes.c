#include "mesh/rt.h"

enum { PASS = 50 };

static void init(const mesh_ctx *c) {}

/* Returns how many of the n marks in the view are at least PASS. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t lane = mesh_ctx_lane(c);
    /* TODO: count the passes of all lanes, and not just this one's. */
    if (lane < n) return mesh_ctx_view_u32(c, 4 * lane) >= PASS;
    return 0;
}

MESH_PROGRAM(init, task);
