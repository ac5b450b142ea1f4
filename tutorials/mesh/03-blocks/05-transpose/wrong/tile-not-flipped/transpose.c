#include "mesh/rt.h"

/* 8 by 8 words, one for each thread */
enum { TILE = 8 };
enum { ROWS = 0, COLS = 4, IN = 64, OUT = 2048 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Does tile number arg. The input's tiles are numbered row by row. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t[TILE], tile, TILE);
    uint32_t rows = mesh_ctx_view_u32(c, ROWS), cols = mesh_ctx_view_u32(c, COLS);
    uint32_t across = (cols + TILE - 1) / TILE; /* cols / TILE, rounded up */
    uint32_t top = arg / across * TILE, left = arg % across * TILE;
    uint32_t y = mesh_ctx_thread(c) / TILE, x = mesh_ctx_thread(c) % TILE;

    uint32_t row = top + y, col = left + x;
    if (row < rows && col < cols)
        tile[y][x] = mesh_ctx_view_u32(c, IN + 4 * (row * cols + col));
    mesh_ctx_block_barrier(c);

    row = left + y;
    col = top + x;
    if (row < cols && col < rows)
        mesh_ctx_set_u32(c, OUT + 4 * (row * rows + col), tile[y][x]);
    return 0;
}

MESH_PROGRAM(init, task);
