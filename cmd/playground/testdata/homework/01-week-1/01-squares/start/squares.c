#include "mesh/rt.h"

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    /* TODO */
    return 0;
}

MESH_PROGRAM(init, task);
