#include "mesh/rt.h"
#include "scramble.h"

enum { N = 512 };

static void init(const mesh_ctx *c) {}

/* Scrambles the keys among the first N words of the view.
 * A word of 0 is no key, and stays 0. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    MESH_SHARED(uint32_t, list, N);
    MESH_SHARED(uint32_t, count, 1);
    if (mesh_ctx_leader(c)) count[0] = 0;
    mesh_ctx_block_barrier(c);

    MESH_CTX_FOR_STRIDED(c, N, i) {
        if (mesh_ctx_view_u32(c, 4 * i) != 0) list[mesh_rt_atom_add(&count[0], 1)] = i;
    }
    mesh_ctx_block_barrier(c);

    MESH_CTX_FOR_STRIDED(c, count[0], k) {
        uint32_t i = list[k];
        mesh_ctx_set_u32(c, 4 * i, scramble(mesh_ctx_view_u32(c, 4 * i)));
    }
    return 0;
}

MESH_PROGRAM(init, task);
