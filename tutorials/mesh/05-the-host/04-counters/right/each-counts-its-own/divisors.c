#include "mesh/rt.h"

/* The counters, in the manifest's order. */
enum { TESTED, DIVISORS, PRIMES };

static void init(const mesh_ctx *c) {}

/* Returns how many of the numbers from 1 to arg divide arg. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t mine = 0;
    for (uint32_t d = 1 + mesh_ctx_thread(c); d <= arg; d += mesh_ctx_threads(c)) {
        if (arg % d == 0) mine++;
    }
    mesh_ctx_count(c, DIVISORS, mine);
    uint32_t total = mesh_ctx_block_sum_u32(c, mine);
    if (mesh_ctx_leader(c)) {
        mesh_ctx_count(c, TESTED, 1);
        if (total == 2) mesh_ctx_count(c, PRIMES, 1);
    }
    return total;
}

MESH_PROGRAM(init, task);
