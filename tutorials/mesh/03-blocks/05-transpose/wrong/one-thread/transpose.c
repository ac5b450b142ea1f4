#include "mesh/rt.h"

/* 8 by 8 words, one for each thread */
enum { TILE = 8 };
enum { ROWS = 0, COLS = 4, IN = 64, OUT = 2048 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Does tile number arg. The input's tiles are numbered row by row. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, word, 1);
    uint32_t rows = mesh_ctx_view_u32(c, ROWS), cols = mesh_ctx_view_u32(c, COLS);
    if (arg != 0 || !mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < rows * cols; i++) {
        word[0] = mesh_ctx_view_u32(c, IN + 4 * i);
        mesh_ctx_set_u32(c, OUT + 4 * (i % cols * rows + i / cols), word[0]);
    }
    return 0;
}

MESH_PROGRAM(init, task);
