#include "mesh/rt.h"
#include "node_scan.h"

enum { IN = 0, OUT = 1024 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c);
    uint32_t v = mesh_ctx_view_u32(c, IN + 4 * t);
    mesh_ctx_set_u32(c, OUT + 4 * t, node_scan(c, v));
    return 0;
}

MESH_PROGRAM(init, task);
