#include "mesh/rt.h"

/* Runs once, before any task. */
static void init(const mesh_ctx *c) {}

/* Runs for each ticket. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    return 49;
}

/* Makes a kernel of the two functions. */
MESH_PROGRAM(init, task);
