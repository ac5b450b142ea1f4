#include "pit.h"

enum { OP_KEYS = 10, OP_SETTLE = 11, OP_SWEEP = 12 };

/* One thread calls this for each key. */
static void obey(pen *p, uint8_t key) {
    if (key == ' ') p->on = !p->on;
    if (key == 's') p->stuff = SAND;
    if (key == 'w') p->stuff = WATER;
    if (key == 'x') p->stuff = WALL;
    if (key == 'e') p->stuff = AIR;
    /* TODO, step 1: the arrows. */
}

/* One thread calls this for a square:  a b
 *                                      c d  */
static void settle(uint8_t *a, uint8_t *b, uint8_t *c, uint8_t *d) {
    /* TODO, step 2. */
}

/* All threads call this.
 * It settles every square of the grid that starts at cell (x0, y0). */
static void sweep(const mesh_ctx *c, uint8_t *world, uint32_t x0, uint32_t y0) {
    /* TODO, step 3. */
}

static void read_keys(const mesh_ctx *c, uint8_t *world, pen *p) {
    uint8_t key;
    while (mesh_ctx_warp(c) == 0 && mesh_ctx_input_pop(c, &key)) {
        if (mesh_ctx_leader(c)) {
            obey(p, key);
            pour(c, world, p); /* so that a quick hand leaves no gaps */
        }
    }
}

static void frame(const mesh_ctx *c, uint8_t *world, pen *p) {
    read_keys(c, world, p);
    if (mesh_ctx_leader(c)) pour(c, world, p);
    mesh_ctx_block_barrier(c);
    /* TODO, step 4: the four sweeps. */
    draw(c, world, *p);
}

static void init(const mesh_ctx *c) {}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    uint8_t *world = world_of(c);
    if (op == MESH_OP_TASK) frame(c, world, pen_of(c));

    /* These ops let the script try one step alone. */
    if (op == OP_KEYS) read_keys(c, world, pen_of(c));
    if (op == OP_SWEEP) sweep(c, world, arg % 2, arg / 2);
    if (op == OP_SETTLE) {
        MESH_CTX_FOR_STRIDED(c, arg, i) {
            uint8_t *four = world + 4 * i;
            settle(four, four + 1, four + 2, four + 3);
        }
    }
    return 0;
}

MESH_PROGRAM(init, task);
