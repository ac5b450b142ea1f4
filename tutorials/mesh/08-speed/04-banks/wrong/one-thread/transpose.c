#include "mesh/rt.h"

enum { SIDE = 32, WARPS = 4 };
enum { IN = 0, OUT = 4096 }; /* byte offsets in the view */

static void init(const mesh_ctx *c) {}

/* Transposes a 32 by 32 matrix. A warp moves a row at a time. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        mesh_ctx_set_u32(c, OUT + 4 * (i % SIDE * SIDE + i / SIDE),
                         mesh_ctx_view_u32(c, IN + 4 * i));
    return 0;
}

MESH_PROGRAM(init, task);
