#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Writes a multiplication table of n columns, row after row. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg, t = mesh_ctx_thread(c);
    if (t < 3 * n) mesh_ctx_set_u32(c, 4 * t, (t / n + 1) * (t % n + 1));
    return 0;
}

MESH_PROGRAM(init, task);
