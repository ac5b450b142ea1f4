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

static void work_from(const mesh_ctx *c, uint32_t i, uint32_t n) {
    if (i == n) return;
    work(c, i);
    mesh_ctx_set_u32(c, WARP + 4 * i, i % 2);
    work_from(c, i + 1, n);
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (mesh_ctx_leader(c)) work_from(c, 0, arg);
    return 0;
}

MESH_PROGRAM(init, task);
