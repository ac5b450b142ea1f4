#include "mesh/rt.h"

enum { VOTES = 0, SHARES = 4096 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Gives each of n songs its share of all the votes, in millionths. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t total = 0;
    MESH_CTX_FOR_STRIDED(c, n, i) {
        total += mesh_ctx_view_u32(c, VOTES + 4 * i);
    }

    MESH_CTX_FOR_STRIDED(c, n, i) {
        uint32_t votes = mesh_ctx_view_u32(c, VOTES + 4 * i);
        uint32_t share = (votes * 1000000 + total / 2) / total;
        mesh_ctx_set_u32(c, SHARES + 4 * i, share);
    }
    return 0;
}

MESH_PROGRAM(init, task);
