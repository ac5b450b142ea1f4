#include "mesh/rt.h"

/* Byte offsets in the view. */
enum { LEGS = 0, TO_GO = 1024 };

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t n) {
    if (!mesh_ctx_leader(c)) return 0;
    uint32_t beyond = 0;
    for (uint32_t i = n; i > 0; i--) {
        beyond += mesh_ctx_view_u32(c, LEGS + 4 * (i - 1));
        mesh_ctx_set_u32(c, TO_GO + 4 * (i - 1), beyond);
    }
    return beyond;
}

MESH_PROGRAM(init, task);
