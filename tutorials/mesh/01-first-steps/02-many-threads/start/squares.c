#include "mesh/rt.h"
#include "hand_in.h"

static void init(const mesh_ctx *c) {}

/* All 32 threads run this, for each ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    /* TODO: give each thread a number of its own. */
    uint32_t number = arg;
    uint32_t square = number * number;
    hand_in(c, square);
    return square;
}

MESH_PROGRAM(init, task);
