#include "mesh/rt.h"

enum { ROWS = 32, COLS = 128 };
enum { TOTALS = 0, RAIN = 256 }; /* byte offsets in the view */

static uint32_t at(const mesh_ctx *c, uint32_t row, uint32_t col) {
    return mesh_ctx_view_u32(c, RAIN + 4 * (row * COLS + col));
}

static void init(const mesh_ctx *c) {}

/* Adds up each row of the table. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    for (uint32_t row = 0; row < ROWS; row++) {
        uint32_t total = mesh_ctx_block_sum_u32(c, at(c, row, mesh_ctx_thread(c)));
        if (mesh_ctx_leader(c)) mesh_ctx_set_u32(c, TOTALS + 4 * row, total);
    }
    return 0;
}

MESH_PROGRAM(init, task);
