#include "mesh/rt.h"

enum { PARTIES = 8 };

/* Byte offsets in the view. */
enum { VOTES = 0, TOTALS = 2048 };

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    MESH_SHARED(uint32_t, tally, PARTIES);
    uint32_t t = mesh_ctx_thread(c);

    if (t < PARTIES) tally[t] = 0;
    mesh_ctx_block_barrier(c);

    for (uint32_t i = 0; mesh_ctx_leader(c) && i < n; i++) {
        uint32_t party = mesh_ctx_view_u32(c, VOTES + 4 * i);
        mesh_rt_atom_add(&tally[party], 1);
    }
    mesh_ctx_block_barrier(c);

    if (t < PARTIES) mesh_ctx_set_u32(c, TOTALS + 4 * t, tally[t]);
    return 0;
}

MESH_PROGRAM(init, task);
