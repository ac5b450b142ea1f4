#include "mesh/rt.h"

enum { ROWS = 32, COLS = 128 };
enum { TOTALS = 0, RAIN = 256 }; /* byte offsets in the view */

static uint32_t at(const mesh_ctx *c, uint32_t row, uint32_t col) {
    return mesh_ctx_view_u32(c, RAIN + 4 * (row * COLS + col));
}

static void init(const mesh_ctx *c) {}

/* Adds up each row of the table. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t[COLS + 1], table, ROWS);
    uint32_t t = mesh_ctx_thread(c), total = 0;
    for (uint32_t row = 0; row < ROWS; row++) table[row][t] = at(c, row, t);
    mesh_ctx_block_barrier(c);
    if (t >= ROWS) return 0;
    for (uint32_t col = 0; col < COLS; col++) total += table[t][col];
    mesh_ctx_set_u32(c, TOTALS + 4 * t, total);
    return 0;
}

MESH_PROGRAM(init, task);
