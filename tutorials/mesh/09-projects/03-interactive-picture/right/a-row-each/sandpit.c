#include "pit.h"

enum { OP_KEYS = 10, OP_SETTLE = 11, OP_SWEEP = 12 };

/* One thread calls this for each key. */
static void obey(pen *p, uint8_t key) {
    if (key == ' ') p->on = !p->on;
    if (key == 's') p->stuff = SAND;
    if (key == 'w') p->stuff = WATER;
    if (key == 'x') p->stuff = WALL;
    if (key == 'e') p->stuff = AIR;
    if (key == KEY_LEFT && p->x > 1) p->x -= 2;
    if (key == KEY_RIGHT && p->x < WIDTH - 3) p->x += 2;
    if (key == KEY_UP && p->y > 1) p->y -= 2;
    if (key == KEY_DOWN && p->y < HEIGHT - 3) p->y += 2;
}

static void swap(uint8_t *p, uint8_t *q) {
    uint8_t was = *p;
    *p = *q;
    *q = was;
}

static void sink(uint8_t *upper, uint8_t *lower) {
    if (*upper != WALL && *upper > *lower) swap(upper, lower);
}

/* One thread calls this for a square:  a b
 *                                      c d  */
static void settle(uint8_t *a, uint8_t *b, uint8_t *c, uint8_t *d) {
    sink(a, c);
    sink(b, d);
    sink(a, d);
    sink(b, c);
    if ((*a == WATER && *b == AIR) || (*a == AIR && *b == WATER)) swap(a, b);
}

/* All threads call this.
 * It settles every square of the grid that starts at cell (x0, y0). */
static void sweep(const mesh_ctx *c, uint8_t *world, uint32_t x0, uint32_t y0) {
    MESH_CTX_FOR_STRIDED(c, (HEIGHT - y0) / 2, row) {
        for (uint32_t x = x0; x + 1 < WIDTH; x += 2) {
            uint8_t *a = &world[(y0 + 2 * row) * WIDTH + x];
            settle(a, a + 1, a + WIDTH, a + WIDTH + 1);
        }
    }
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
    static const uint8_t STARTS[4][2] = {{0, 0}, {1, 1}, {1, 0}, {0, 1}};
    for (int i = 0; i < 4; i++) {
        sweep(c, world, STARTS[i][0], STARTS[i][1]);
        mesh_ctx_block_barrier(c);
    }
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
