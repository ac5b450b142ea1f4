#include "mesh/rt.h"

/* Offsets in the view, of 32 numbers each. An enum gives names to constants. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    /* TODO: in thread t, read number t of the input, add arg, and
     * write number t of the output. */
    return 0;
}

MESH_PROGRAM(init, task);
