/* Conway's Life, steered from the keyboard. Each ticket reads the keys that have
 * arrived in the input queue, steps the world once, and draws it. */
#include "mesh/rt.h"

enum { WIDTH = 64, HEIGHT = 48, CELLS = WIDTH * HEIGHT };
enum { KEY_LEFT = 0x11, KEY_UP, KEY_RIGHT, KEY_DOWN };

/* The view holds the pixels, three words and two worlds. Unlike C globals, it
 * outlasts an upgrade: edit lives_on while the game runs, and apply that. */
enum { GENERATION = 4 * CELLS, POPULATION = GENERATION + 4, CURSOR = GENERATION + 8 };
enum { WORLDS = GENERATION + 16 };

static const int8_t GLIDER[5][2] = {{0, -1}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}};

/* The edges of the world are joined. */
static uint32_t beside(uint32_t cell, int dx, int dy) {
    uint32_t x = (cell + (uint32_t)(WIDTH + dx)) % WIDTH;
    uint32_t y = (cell / WIDTH + (uint32_t)(HEIGHT + dy)) % HEIGHT;
    return y * WIDTH + x;
}

static uint8_t coin(uint32_t x) {
    for (int i = 0; i < 2; i++) x = (x ^ x >> 15) * 0x9e3779b1u;
    return x >> 30 == 0;
}

/* One warp calls this, and shares out the work where there is much. */
static void obey(const mesh_ctx *c, uint8_t key, uint8_t *world) {
    uint32_t cursor = mesh_ctx_leader(c) ? mesh_ctx_view_u32(c, CURSOR) : 0;
    if (key == 'c' || key == 'r') {
        for (uint32_t i = mesh_ctx_lane(c); i < CELLS; i += 32)
            world[i] = key == 'r' && coin(i + CELLS * mesh_ctx_ticket(c));
    } else if (mesh_ctx_leader(c) && key == ' ') {
        for (int i = 0; i < 5; i++)
            world[beside(cursor, GLIDER[i][0], GLIDER[i][1])] = 1;
    } else if (mesh_ctx_leader(c)) {
        int dx = (key == KEY_RIGHT) - (key == KEY_LEFT);
        int dy = (key == KEY_DOWN) - (key == KEY_UP);
        mesh_ctx_set_u32(c, CURSOR, beside(cursor, 2 * dx, 2 * dy));
    }
    mesh_rt_warp_sync();
}

static bool lives_on(const uint8_t *world, uint32_t cell) {
    uint32_t around = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) around += world[beside(cell, dx, dy)];
    }
    return around == 3 || (around == 4 && world[cell]);
}

static uint32_t colour(bool at_cursor, bool alive, bool was_alive) {
    if (at_cursor) return 0xff2080ff;
    return alive ? 0xffb0f0a0 : was_alive ? 0xff504820 : 0xff201810;
}

static void init(const mesh_ctx *c) {
    if (mesh_ctx_leader(c)) mesh_ctx_set_u32(c, CURSOR, HEIGHT / 2 * WIDTH + WIDTH / 2);
}

static uint32_t task(const mesh_ctx *c, uint32_t op, uint32_t arg) {
    (void)op, (void)arg;
    uint32_t generation = mesh_ctx_view_u32(c, GENERATION);
    uint8_t *worlds = mesh_view_ptr(mesh_ctx_view(c)) + WORLDS;
    uint8_t *world = worlds + generation % 2 * CELLS;
    uint8_t *next = worlds + (1 - generation % 2) * CELLS;

    uint8_t key;
    while (mesh_ctx_warp(c) == 0 && mesh_ctx_input_pop(c, &key))
        obey(c, key, world);
    mesh_ctx_block_barrier(c);

    uint32_t alive = 0, cursor = mesh_ctx_view_u32(c, CURSOR);
    MESH_CTX_FOR_STRIDED(c, CELLS, cell) {
        next[cell] = lives_on(world, cell);
        alive += next[cell];
        mesh_ctx_set_u32(c, 4 * cell, colour(cell == cursor, next[cell], world[cell]));
    }

    uint32_t population = mesh_ctx_block_sum_u32(c, alive);
    if (mesh_ctx_leader(c)) {
        mesh_ctx_set_u32(c, GENERATION, generation + 1);
        mesh_ctx_set_u32(c, POPULATION, population);
    }
    return population;
}

MESH_PROGRAM(init, task);
