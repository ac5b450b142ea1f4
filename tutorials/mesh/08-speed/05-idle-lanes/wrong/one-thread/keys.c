#include "mesh/rt.h"
#include "scramble.h"

enum { N = 512 };

static void init(const mesh_ctx *c) {}

/* Scrambles the keys among the first N words of the view.
 * A word of 0 is no key, and stays 0. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (!mesh_ctx_leader(c)) return 0;
    for (uint32_t i = 0; i < N; i++) {
        uint32_t key = mesh_ctx_view_u32(c, 4 * i);
        if (key != 0) mesh_ctx_set_u32(c, 4 * i, scramble(key));
    }
    return 0;
}

MESH_PROGRAM(init, task);
