#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static void double_first(const mesh_ctx *c, uint32_t n) {
    if (n == 0) return;
    mesh_ctx_set_u32(c, 4 * (n - 1), 2 * mesh_ctx_view_u32(c, 4 * (n - 1)));
    double_first(c, n - 1);
}

/* Doubles the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (mesh_ctx_leader(c)) double_first(c, arg);
    return arg;
}

MESH_PROGRAM(init, task);
