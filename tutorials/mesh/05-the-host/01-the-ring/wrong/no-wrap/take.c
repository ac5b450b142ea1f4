#include "ring.h"

/* Waits for the oldest number of the ring, and removes it. */
static uint32_t take(const mesh_ctx *c) {
    uint32_t head = mesh_rt_ld_relaxed(word(c, HEAD));
    while (mesh_rt_ld_acquire(word(c, TAIL)) == head) mesh_rt_nanosleep(100);
    uint32_t x = mesh_ctx_view_u32(c, CELLS + 4 * head);
    mesh_rt_st_release(word(c, HEAD), head + 1);
    return x;
}

static void init(const mesh_ctx *c) {}

/* PUT adds arg to the ring. TAKE moves arg numbers from the ring to OUT. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op != PUT && op != TAKE) return MESH_R_BAD_OP;
    if (!mesh_ctx_leader(c)) return 0;
    if (op == PUT) {
        put(c, arg);
    } else {
        for (uint32_t i = 0; i < arg; i++) mesh_ctx_set_u32(c, OUT + 4 * i, take(c));
    }
    return 0;
}

MESH_PROGRAM(init, task);
