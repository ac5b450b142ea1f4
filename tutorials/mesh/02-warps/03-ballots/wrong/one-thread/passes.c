#include "mesh/rt.h"

enum { PASS = 50 };

static void init(const mesh_ctx *c) {}

static uint32_t passes(const mesh_ctx *c, uint32_t n) {
    return n == 0 ? 0 : (mesh_ctx_view_u32(c, 4 * (n - 1)) >= PASS) + passes(c, n - 1);
}

/* Returns how many of the n marks in the view are at least PASS. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    return mesh_rt_ballot(true) && mesh_ctx_leader(c) ? passes(c, arg) : 0;
}

MESH_PROGRAM(init, task);
