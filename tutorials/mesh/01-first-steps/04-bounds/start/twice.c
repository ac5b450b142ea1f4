#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

/* Doubles the first n numbers of the view. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t t = mesh_ctx_thread(c);
    /* TODO: only the threads that have a number may do this. */
    uint32_t x = mesh_ctx_view_u32(c, 4 * t);
    mesh_ctx_set_u32(c, 4 * t, 2 * x);
    return n;
}

MESH_PROGRAM(init, task);
