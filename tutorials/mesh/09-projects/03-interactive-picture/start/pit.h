/* The parts of the sandpit that are written for you. */
#include "mesh/rt.h"

enum { WIDTH = 48, HEIGHT = 32, CELLS = WIDTH * HEIGHT };

/* What a cell holds. Of the first three, a larger number is heavier. */
enum { AIR, WATER, SAND, WALL };

enum { KEY_LEFT = 0x11, KEY_UP, KEY_RIGHT, KEY_DOWN };

/* Byte offsets in the view.
 * The world has a byte for each cell, row by row, and a rim of wall. */
enum { PIXELS = 0, WORLD = 4 * CELLS, PEN = WORLD + CELLS };

/* The pen covers 2 by 2 cells, of which (x, y) is the top left.
 * While it is on, it fills them with stuff. */
typedef struct {
    uint32_t x, y, stuff, on;
} pen;

static uint8_t *world_of(const mesh_ctx *c) {
    return mesh_view_ptr(mesh_ctx_view(c)) + WORLD;
}
static pen *pen_of(const mesh_ctx *c) {
    return (pen *)(mesh_view_ptr(mesh_ctx_view(c)) + PEN);
}

/* Four bits that look random. */
static uint32_t noise(uint32_t x) {
    x *= 0x9e3779b1u;
    return (x ^ x >> 15) * 0x9e3779b1u >> 28;
}

/* One thread calls this.
 * Sand and water come in dribbles, and only air rubs out a wall. */
static void pour(const mesh_ctx *c, uint8_t *world, const pen *p) {
    if (!p->on) return;
    bool dribbles = p->stuff == SAND || p->stuff == WATER;
    uint32_t skipped = dribbles ? noise(mesh_ctx_ticket(c)) : 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (skipped >> i & 1) continue;
        uint8_t *cell = &world[(p->y + i / 2) * WIDTH + p->x + i % 2];
        if (*cell != WALL || p->stuff == AIR) *cell = (uint8_t)p->stuff;
    }
}

/* All threads call this. The pen shows as a paler patch of its stuff. */
static void draw(const mesh_ctx *c, const uint8_t *world, pen p) {
    static const uint32_t COLOURS[] = {0xff281c14, 0xffe09030, 0xff58c0e8, 0xff787068};
    MESH_CTX_FOR_STRIDED(c, CELLS, i) {
        bool under_pen = i % WIDTH - p.x < 2 && i / WIDTH - p.y < 2;
        uint32_t pale = (COLOURS[p.stuff] >> 1 & 0x7f7f7f) + 0xff808080;
        mesh_ctx_set_u32(c, PIXELS + 4 * i, under_pen ? pale : COLOURS[world[i]]);
    }
}
