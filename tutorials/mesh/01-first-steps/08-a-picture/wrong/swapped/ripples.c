#include "mesh/rt.h"

/* Offsets in the view. */
enum { WIDTH = 0, HEIGHT = 4, PIXELS = 16 };

/* The brightness of the pixel in column x of row y. */
static uint8_t shade(uint32_t x, uint32_t y) {
    return (x * x + 2 * y * y) / 4 % 256;
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint32_t width = mesh_ctx_view_u32(c, WIDTH);
    uint32_t height = mesh_ctx_view_u32(c, HEIGHT);
    MESH_CTX_FOR_STRIDED(c, width * height, i) {
        uint32_t x = i / width;
        uint32_t y = i % width;
        mesh_ctx_set_u8(c, PIXELS + i, shade(x, y));
    }
    return width * height;
}

MESH_PROGRAM(init, task);
