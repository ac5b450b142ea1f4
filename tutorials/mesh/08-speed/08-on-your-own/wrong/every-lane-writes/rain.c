#include "mesh/rt.h"

enum { ROWS = 32, COLS = 128 };
enum { TOTALS = 0, RAIN = 256 }; /* byte offsets in the view */

static uint32_t at(const mesh_ctx *c, uint32_t row, uint32_t col) {
    return mesh_ctx_view_u32(c, RAIN + 4 * (row * COLS + col));
}

static void init(const mesh_ctx *c) {}

/* Adds up each row of the table. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t lane = mesh_ctx_lane(c);
    for (uint32_t row = mesh_ctx_warp(c); row < ROWS; row += mesh_ctx_warps(c)) {
        uint32_t total = 0;
        for (uint32_t col = lane; col < COLS; col += 32) total += at(c, row, col);
        mesh_ctx_set_u32(c, TOTALS + 4 * row, total);
    }
    return 0;
}

MESH_PROGRAM(init, task);
