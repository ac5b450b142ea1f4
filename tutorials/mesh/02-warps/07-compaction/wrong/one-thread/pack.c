#include "mesh/rt.h"

/* Offsets in the view. */
enum { IN = 0, OUT = 128 };

static void init(const mesh_ctx *c) {}

static uint32_t pack(const mesh_ctx *c, uint32_t n) {
    if (n == 0) return 0;
    uint32_t count = pack(c, n - 1), x = mesh_ctx_view_u32(c, IN + 4 * (n - 1));
    if (x != 0) mesh_ctx_set_u32(c, OUT + 4 * count++, x);
    return count;
}

/* Copies the numbers that are not 0 to the output, and returns how many there are. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    return mesh_ctx_leader(c) ? pack(c, arg) : 0;
}

MESH_PROGRAM(init, task);
