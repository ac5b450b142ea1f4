#include "mesh/rt.h"

enum { WIDTH = 32, HEIGHT = 8 };
enum { BATCHES }; /* the counter */

static void init(const mesh_ctx *c) {}

/* Moves row arg of the picture one step on. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op != MESH_OP_TASK || arg >= HEIGHT) return MESH_R_BAD_OP;
    if (arg == 0 && mesh_ctx_leader(c)) mesh_ctx_count(c, BATCHES, 1);
    uint32_t row = WIDTH * mesh_ctx_node(c), x = mesh_ctx_lane(c);
    uint8_t pixel = mesh_ctx_view_u8(c, row + x);
    mesh_rt_warp_sync();
    mesh_ctx_set_u8(c, row + (x + arg + 1) % WIDTH, pixel);
    return 0;
}

MESH_PROGRAM(init, task);
