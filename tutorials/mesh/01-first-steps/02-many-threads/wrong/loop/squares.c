#include "mesh/rt.h"
#include "hand_in.h"

static void init(const mesh_ctx *c) {}

/* All 32 threads run this, for each ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t square = 0;
    for (uint32_t t = 0; t < 32; t++) square = (arg + t) * (arg + t);
    hand_in(c, square);
    return square;
}

MESH_PROGRAM(init, task);
