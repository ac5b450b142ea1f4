#include "mesh/rt.h"

enum { TILE = 8 };
enum { N = 0, A = 2048, B = 4096, OUT = 6144 }; /* byte offsets in the view */

/* A word of the n by n matrix A or B, or 0 beyond its edges. */
static uint32_t at(const mesh_ctx *c, uint32_t matrix, uint32_t n, uint32_t row,
                   uint32_t col) {
    return row < n && col < n ? mesh_ctx_view_u32(c, matrix + 4 * (row * n + col)) : 0;
}

static void init(const mesh_ctx *c) {}

/* Computes tile number arg of the product. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t n = mesh_ctx_view_u32(c, N), across = (n + TILE - 1) / TILE;
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < TILE * TILE; i++) {
        uint32_t row = arg / across * TILE + i / TILE, col = arg % across * TILE + i % TILE;
        if (row >= n || col >= n) continue;
        uint32_t sum = 0;
        for (uint32_t k = 0; k < n; k++) sum += at(c, A, n, row, k) * at(c, B, n, k, col);
        mesh_ctx_set_u32(c, OUT + 4 * (row * n + col), sum);
    }
    return 0;
}

MESH_PROGRAM(init, task);
