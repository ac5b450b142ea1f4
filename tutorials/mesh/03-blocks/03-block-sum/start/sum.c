#include "mesh/rt.h"
#include "node_sum.h"

enum { IN = 0, OUT = 512 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t t = mesh_ctx_thread(c);
    uint32_t v = t < n ? mesh_ctx_view_u32(c, IN + 4 * t) : 0;
    mesh_ctx_set_u32(c, OUT + 4 * t, node_sum(c, v));
    return 0;
}

MESH_PROGRAM(init, task);
