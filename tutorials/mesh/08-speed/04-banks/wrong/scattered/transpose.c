#include "mesh/rt.h"

enum { SIDE = 32, WARPS = 4 };
enum { IN = 0, OUT = 4096 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Transposes a 32 by 32 matrix. A warp moves a row at a time. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t[SIDE], tile, SIDE);
    uint32_t x = mesh_ctx_lane(c);

    for (uint32_t y = mesh_ctx_warp(c); y < SIDE; y += WARPS) {
        tile[y][x] = mesh_ctx_view_u32(c, IN + 4 * (y * SIDE + x));
    }
    mesh_ctx_block_barrier(c);

    for (uint32_t y = mesh_ctx_warp(c); y < SIDE; y += WARPS) {
        uint32_t word = tile[y][x];
        mesh_ctx_set_u32(c, OUT + 4 * (x * SIDE + y), word);
    }
    return 0;
}

MESH_PROGRAM(init, task);
