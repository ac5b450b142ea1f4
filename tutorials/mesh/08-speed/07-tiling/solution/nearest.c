#include "mesh/rt.h"

enum { THREADS = 128, STOPS = 384 };
enum { HOUSE = 0, OUT = 512, STOP = 1024 }; /* byte offsets in the view */

/* The distance from the house to the stop, or best if that is less. */
static uint32_t nearer(uint32_t best, uint32_t house, uint32_t stop) {
    uint32_t distance = house > stop ? house - stop : stop - house;
    return distance < best ? distance : best;
}

static void init(const mesh_ctx *c) {}

/* Each thread has a house, and finds how far it is from the nearest bus stop. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t t = mesh_ctx_thread(c);
    uint32_t house = mesh_ctx_view_u32(c, HOUSE + 4 * t), best = UINT32_MAX;

    MESH_SHARED(uint32_t, tile, THREADS);
    for (uint32_t first = 0; first < STOPS; first += THREADS) {
        tile[t] = mesh_ctx_view_u32(c, STOP + 4 * (first + t));
        mesh_ctx_block_barrier(c);
        for (uint32_t i = 0; i < THREADS; i++) best = nearer(best, house, tile[i]);
        mesh_ctx_block_barrier(c);
    }
    mesh_ctx_set_u32(c, OUT + 4 * t, best);
    return 0;
}

MESH_PROGRAM(init, task);
