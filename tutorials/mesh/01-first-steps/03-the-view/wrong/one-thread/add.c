#include "mesh/rt.h"

/* Offsets in the view, of 32 numbers each. An enum gives names to constants. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

static void add_from(const mesh_ctx *c, uint32_t i, uint32_t arg) {
    if (i == 32) return;
    mesh_ctx_set_u32(c, OUT + 4 * i, mesh_ctx_view_u32(c, IN + 4 * i) + arg);
    add_from(c, i + 1, arg);
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (mesh_ctx_leader(c)) add_from(c, 0, arg);
    return 0;
}

MESH_PROGRAM(init, task);
