#include "mesh/rt.h"

/* Offsets in the view. */
enum { NUMBERS = 0, DONE_BY = 1024 };

/* Triples the number at index i, and notes which thread did it. */
static void triple(const mesh_ctx *c, uint32_t i) {
    uint32_t x = mesh_ctx_view_u32(c, NUMBERS + 4 * i);
    mesh_ctx_set_u32(c, NUMBERS + 4 * i, 3 * x);
    mesh_ctx_set_u32(c, DONE_BY + 4 * i, mesh_ctx_thread(c));
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < arg; i++) {
        triple(c, i);
        mesh_ctx_set_u32(c, DONE_BY + 4 * i, i % 32);
    }
    return 0;
}

MESH_PROGRAM(init, task);
