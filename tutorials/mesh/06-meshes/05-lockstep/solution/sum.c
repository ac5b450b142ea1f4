#include "mesh/rt.h"

enum { DONE = 0, IN = 16, OUT = 256 }; /* byte offsets */

/* The buffer that system k uses in a round. The API calls buffers slots. */
static uint8_t *buffer(mesh_exchange page, uint32_t k, uint32_t round) {
    return mesh_exchange_slots(page, k) + round % 2 * MESH_EX_SLOT_BYTES;
}

/* Returns the sum of every system's x for this round. */
static uint32_t all_sum(const mesh_ctx *c, mesh_exchange page, uint32_t round,
                        uint32_t x) {
    uint32_t me = mesh_ctx_system(c), total = 0;
    mesh_rt_wr(buffer(page, me, round), x);
    mesh_rt_st_release64(mesh_exchange_counter(page, me), round);
    /* Other work. Some systems are slower than others. */
    mesh_rt_nanosleep(10000 * me);
    for (uint32_t k = 0; k < mesh_ctx_systems(c); k++) {
        while (mesh_rt_ld_acquire64(mesh_exchange_counter(page, k)) < round)
            mesh_rt_nanosleep(100);
        total += mesh_rt_rd(buffer(page, k, round));
    }
    return total;
}

static void init(const mesh_ctx *c) {}

/* Runs a round for each of arg numbers. Rounds count on from ticket to ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    mesh_exchange page;
    if (!mesh_ctx_exchange(c, &page)) return MESH_R_BAD_OP;
    if (!mesh_ctx_leader(c)) return 0;
    uint32_t done = mesh_ctx_view_u32(c, DONE);
    for (uint32_t i = 0; i < arg; i++) {
        uint32_t x = mesh_ctx_view_u32(c, IN + 4 * i);
        mesh_ctx_set_u32(c, OUT + 4 * i, all_sum(c, page, done + i + 1, x));
    }
    mesh_ctx_set_u32(c, DONE, done + arg);
    return 0;
}

MESH_PROGRAM(init, task);
