#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static void fill_from(const mesh_ctx *c, uint32_t i, uint32_t n) {
    if (i == 3 * n) return;
    mesh_ctx_set_u32(c, 4 * i, (i / n + 1) * (i % n + 1));
    fill_from(c, i + 1, n);
}

/* Writes a multiplication table of n columns, row after row. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (mesh_ctx_leader(c)) fill_from(c, 0, arg);
    return 0;
}

MESH_PROGRAM(init, task);
