#include "mesh/rt.h"

/* Offsets in the view, of 32 numbers each. An enum gives names to constants. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c);
    uint32_t x = mesh_ctx_view_u32(c, IN + 4 * t);
    mesh_ctx_set_u32(c, OUT + 4 * t, x + arg);
    return 0;
}

MESH_PROGRAM(init, task);
