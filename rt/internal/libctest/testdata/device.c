#include "cases.h"
#include "mesh/rt.h"

static void init(const mesh_ctx *c) { (void)c; }

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t count) {
    MESH_CTX_FOR_STRIDED(c, count, n) print_case(n);
    return 0;
}

MESH_PROGRAM(init, task);
