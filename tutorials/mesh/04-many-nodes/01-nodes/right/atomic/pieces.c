#include "mesh/rt.h"

enum { PIECE = 100 };
enum { N = 0, IN = 64 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t piece) {
    MESH_SHARED(uint32_t, total, 1);
    uint32_t n = mesh_ctx_view_u32(c, N), first = piece * PIECE;
    if (mesh_ctx_leader(c)) total[0] = 0;
    mesh_ctx_block_barrier(c);
    MESH_CTX_FOR_STRIDED(c, PIECE, i) {
        if (first + i < n)
            mesh_rt_atom_add(&total[0], mesh_ctx_view_u32(c, IN + 4 * (first + i)));
    }
    mesh_ctx_block_barrier(c);
    return total[0];
}

MESH_PROGRAM(init, task);
