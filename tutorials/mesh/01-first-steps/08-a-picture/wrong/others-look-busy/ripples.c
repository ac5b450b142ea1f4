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
    volatile uint32_t unused = 0;
    for (uint32_t i = 0; i < width * height; i++) {
        if (mesh_ctx_leader(c)) mesh_ctx_set_u8(c, PIXELS + i, shade(i % width, i / width));
        else if (i % 32 == mesh_ctx_thread(c)) unused += shade(i % width, i / width);
    }
    return 0;
}

MESH_PROGRAM(init, task);
