#include "mesh/rt.h"

/* Offsets in the view. */
enum { NUMBERS = 0, PATH = 512, WARP = 1024 };

/* Changes the number at index i, and notes the path and the warp.
 * Think of each path as a long one. */
static void work(const mesh_ctx *c, uint32_t i) {
    uint32_t x = mesh_ctx_view_u32(c, NUMBERS + 4 * i);
    if (i % 2 == 0) {
        mesh_ctx_set_u32(c, NUMBERS + 4 * i, x * x);
        mesh_ctx_set_u32(c, PATH + 4 * i, 0);
    } else {
        mesh_ctx_set_u32(c, NUMBERS + 4 * i, x + 100);
        mesh_ctx_set_u32(c, PATH + 4 * i, 1);
    }
    mesh_ctx_set_u32(c, WARP + 4 * i, mesh_ctx_warp(c));
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = arg;
    uint32_t warp = mesh_ctx_warp(c), lane = mesh_ctx_lane(c);
    uint32_t i = 2 * lane + warp + 1;
    if (i < n) work(c, i);
    return 0;
}

MESH_PROGRAM(init, task);
