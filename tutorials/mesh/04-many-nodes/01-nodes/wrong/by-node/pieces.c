#include "mesh/rt.h"

enum { PIECE = 100 };
enum { N = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t piece) {
    uint32_t n = mesh_ctx_view_u32(c, N);

    uint32_t first = mesh_ctx_node(c) * PIECE, sum = 0;
    uint32_t t = mesh_ctx_thread(c), stride = mesh_ctx_threads(c);
    for (uint32_t i = first + t; i < first + PIECE && i < n; i += stride)
        sum += mesh_ctx_view_u32(c, IN + 4 * i);
    return mesh_ctx_block_sum_u32(c, sum);
}

MESH_PROGRAM(init, task);
