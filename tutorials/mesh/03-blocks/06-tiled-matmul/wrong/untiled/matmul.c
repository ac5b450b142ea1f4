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
    MESH_SHARED(uint32_t[TILE], a, TILE);
    MESH_SHARED(uint32_t[TILE], b, TILE);
    uint32_t n = mesh_ctx_view_u32(c, N), across = (n + TILE - 1) / TILE;
    uint32_t y = mesh_ctx_thread(c) / TILE, x = mesh_ctx_thread(c) % TILE;
    uint32_t row = arg / across * TILE + y, col = arg % across * TILE + x;

    uint32_t sum = 0;
    for (uint32_t k = 0; k < n; k += TILE) {
        a[y][x] = at(c, A, n, row, k + x);
        b[y][x] = at(c, B, n, k + y, col);
        mesh_ctx_block_barrier(c);
        for (uint32_t i = k; i < k + TILE; i++)
            sum += at(c, A, n, row, i) * at(c, B, n, i, col);
        mesh_ctx_block_barrier(c);
    }
    if (row < n && col < n) mesh_ctx_set_u32(c, OUT + 4 * (row * n + col), sum);
    return 0;
}

MESH_PROGRAM(init, task);
