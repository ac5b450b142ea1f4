#include "mesh/rt.h"

/* Offsets in the view. */
enum { WIDTH = 0, HEIGHT = 4, PIXELS = 16 };

/* The brightness of the pixel in column x of row y. */
static uint8_t shade(uint32_t x, uint32_t y) {
    return (x * x + 2 * y * y) / 4 % 256;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t width = mesh_ctx_view_u32(c, WIDTH), height = mesh_ctx_view_u32(c, HEIGHT);
    for (uint32_t y = 0; y < height; y++) {
        MESH_CTX_FOR_STRIDED(c, width, x) {
            mesh_ctx_set_u8(c, PIXELS + y * width + x, shade(x, y));
        }
    }
    return 0;
}

MESH_PROGRAM(init, task);
