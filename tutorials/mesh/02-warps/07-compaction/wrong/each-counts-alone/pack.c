#include "mesh/rt.h"

/* Offsets in the view. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

static uint32_t kept(const mesh_ctx *c, uint32_t n) {
    return n == 0 ? 0 : (mesh_ctx_view_u32(c, IN + 4 * (n - 1)) != 0) + kept(c, n - 1);
}

/* Copies the numbers that are not 0 to the output, and returns how many there are. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t lane = mesh_ctx_lane(c);
    uint32_t x = lane < arg ? mesh_ctx_view_u32(c, IN + 4 * lane) : 0;
    if (x != 0) mesh_ctx_set_u32(c, OUT + 4 * kept(c, lane), x);
    return __builtin_popcount(mesh_rt_ballot(x != 0));
}

MESH_PROGRAM(init, task);
