#include "mesh/rt.h"

enum { PARTIES = 8 };

/* Byte offsets in the view. */
enum { VOTES = 0, TOTALS = 2048 };

static uint32_t *the_tally(void) {
    MESH_SHARED(uint32_t, tally, PARTIES);
    return tally;
}

static void init(const mesh_ctx *c) {
    MESH_CTX_FOR_STRIDED(c, PARTIES, i) the_tally()[i] = 0;
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    uint32_t *tally = the_tally();
    uint32_t t = mesh_ctx_thread(c);

    MESH_CTX_FOR_STRIDED(c, n, i) {
        uint32_t party = mesh_ctx_view_u32(c, VOTES + 4 * i);
        mesh_rt_atom_add(&tally[party], 1);
    }
    mesh_ctx_block_barrier(c);

    if (t < PARTIES) {
        mesh_ctx_set_u32(c, TOTALS + 4 * t, tally[t]);
        tally[t] = 0; /* ready for the next district */
    }
    return 0;
}

MESH_PROGRAM(init, task);
