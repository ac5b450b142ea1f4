#include "mesh/rt.h"

enum { WIDTH = 32, HEIGHT = 8 };
enum { BATCHES }; /* the counter */

static void init(const mesh_ctx *c) {}

/* Moves row arg of the picture one step on. */
static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    if (op != MESH_OP_TASK || arg >= HEIGHT) return MESH_R_BAD_OP;
    if (!mesh_ctx_leader(c)) return 0;
    if (arg == 0) mesh_ctx_count(c, BATCHES, 1);
    uint8_t pixels[WIDTH];
    for (uint32_t x = 0; x < WIDTH; x++) pixels[x] = mesh_ctx_view_u8(c, WIDTH * arg + x);
    for (uint32_t x = 0; x < WIDTH; x++)
        mesh_ctx_set_u8(c, WIDTH * arg + (x + arg + 1) % WIDTH, pixels[x]);
    return 0;
}

MESH_PROGRAM(init, task);
